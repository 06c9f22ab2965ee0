package rds.web.admin;

import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.ModelAndView;
import rds.feed.propose.Proposal;
import rds.manage.Drafts;
import rds.site.Site;
import rds.site.databases.SiteDatabases;
import rds.web.admin.page.PageAnswers;

/** Writes a first task for the user, and opens it in its editor. */
@Controller
@RequestMapping("/admin/start")
record StartPages(Site site, RequestPages requests, ResponsePages responses) {

  @GetMapping("/url")
  ModelAndView url() {
    return PageAnswers.show("url").addObject("databases", site.databases().names());
  }

  @PostMapping("/url")
  ModelAndView url(
      @RequestParam String url,
      @RequestParam(defaultValue = SiteDatabases.DEFAULT) String database,
      @RequestParam(defaultValue = "false") boolean deleteMissing) {
    return PageAnswers.attempt(
        () -> editor("", new Drafts(site).fromFeed(database, url, deleteMissing)), this::url);
  }

  @GetMapping("/serve")
  ModelAndView serve(@RequestParam String database, @RequestParam String table) {
    return responses.propose(table, new Drafts(site).serving(database, table));
  }

  @GetMapping("/fill")
  ModelAndView fill(@RequestParam String database, @RequestParam String table) {
    return PageAnswers.show("fill").addObject("database", database).addObject("table", table);
  }

  @PostMapping("/fill")
  ModelAndView fill(
      @RequestParam String database,
      @RequestParam String table,
      @RequestParam String url,
      @RequestParam(defaultValue = "false") boolean deleteMissing) {
    return PageAnswers.attempt(
        () -> editor(table, new Drafts(site).filling(database, table, url, deleteMissing)),
        () -> fill(database, table));
  }

  private ModelAndView editor(String name, Proposal proposal) {
    return requests.propose(name, proposal.xml()).addObject("proposal", proposal);
  }
}
