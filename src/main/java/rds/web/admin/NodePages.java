package rds.web.admin;

import java.util.List;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.servlet.ModelAndView;
import rds.site.Site;
import rds.site.cluster.Cluster;
import rds.web.NodeRelay;
import rds.web.admin.page.PageAnswers;

/** The nodes of a cluster, as this one sees them. */
@Controller
final class NodePages {
  private final Site site;
  private final ObjectProvider<NodeRelay> relay;

  NodePages(Site site, ObjectProvider<NodeRelay> relay) {
    this.site = site;
    this.relay = relay;
  }

  @GetMapping("/admin/nodes")
  ModelAndView list() {
    List<Cluster.Node> nodes = site.cluster().map(Cluster::nodes).orElse(List.of());
    return PageAnswers.show("nodes")
        .addObject("nodes", nodes)
        .addObject("self", site.cluster().map(Cluster::self).orElse(""))
        .addObject(
            "unreached",
            nodes.stream().filter(node -> node.up() && !relay.getObject().reaches(node)).toList());
  }
}
