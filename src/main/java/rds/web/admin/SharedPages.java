package rds.web.admin;

import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.servlet.ModelAndView;
import rds.site.Site;
import rds.web.admin.page.PageAnswers;

/** The shared schemas, and each node's lag. */
@Controller
final class SharedPages {
  private final Site site;

  SharedPages(Site site) {
    this.site = site;
  }

  @GetMapping("/admin/shared")
  ModelAndView list() {
    return PageAnswers.show("shared").addObject("schemas", site.shared().status());
  }
}
