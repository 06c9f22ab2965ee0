package rds.web.admin;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.servlet.ModelAndView;
import rds.report.Health;
import rds.site.Site;
import rds.site.cluster.Cluster;
import rds.site.history.RunHistory;
import rds.site.tasks.Document;
import rds.site.tasks.TaskStatus;
import rds.web.NodeRelay;
import rds.web.admin.page.PageAnswers;

/** The pages that only show how the site is doing: its tasks, nodes and shared schemas. */
@Controller
record Overview(Site site, ObjectProvider<NodeRelay> relay) {
  private static final int SHOWN = 8;

  @GetMapping("/admin/")
  ModelAndView show() {
    List<TaskStatus> tasks = site.timetable().all();
    Map<Long, String> responses = new HashMap<>();
    site.documents()
        .list(Document.Kind.RESPONSE)
        .forEach(task -> responses.put(task.id(), task.name()));
    List<Health.Check> troubles = new Health(site).troubles();
    if (tasks.isEmpty() && responses.isEmpty() && troubles.isEmpty()) {
      return PageAnswers.show("guide");
    }
    List<TaskStatus> coming =
        tasks.stream()
            .filter(task -> task.due() != null)
            .sorted(Comparator.comparing(task -> requireNonNull(task.due())))
            .limit(SHOWN)
            .toList();
    return PageAnswers.show("overview")
        .addObject("tasks", tasks)
        .addObject("troubled", troubles)
        .addObject("edited", site.timetable().editedSinceFailing())
        .addObject("coming", coming)
        .addObject("responses", responses)
        .addObject("fetches", site.grants().fetches().stream().limit(SHOWN).toList())
        .addObject("runs", site.runs().list(new RunHistory.Filter(null, null, null, SHOWN)));
  }

  @GetMapping("/admin/nodes")
  ModelAndView nodes() {
    List<Cluster.Node> nodes = site.cluster().map(Cluster::nodes).orElse(List.of());
    return PageAnswers.show("nodes")
        .addObject("nodes", nodes)
        .addObject("self", site.cluster().map(Cluster::self).orElse(""))
        .addObject(
            "unreached",
            nodes.stream().filter(node -> node.up() && !relay.getObject().reaches(node)).toList());
  }

  @GetMapping("/admin/shared")
  ModelAndView sharedSchemas() {
    return PageAnswers.show("shared").addObject("schemas", site.shared().status());
  }
}
