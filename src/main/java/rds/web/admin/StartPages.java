package rds.web.admin;

import java.util.List;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.context.request.WebRequest;
import org.springframework.web.servlet.ModelAndView;
import rds.Failure;
import rds.feed.propose.Proposal;
import rds.manage.Drafts;
import rds.site.Site;
import rds.site.databases.SiteDatabases;
import rds.web.admin.page.PageAnswers;

/** Writes a first task for the user, and opens it in its editor. */
@Controller
@RequestMapping("/admin/start")
record StartPages(Site site, RequestPages requests, ResponsePages responses, TablePages tables) {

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

  /** The form's {@code tables} are the ticked ones, unless it asks for {@code all}. */
  @GetMapping("/serve-tables")
  ModelAndView serveTables(@RequestParam String database, WebRequest form) {
    return PageAnswers.attempt(
        () -> responses.propose("Tables", new Drafts(site).servingDatabase(database, chosen(form))),
        () -> tables.tables(database));
  }

  @GetMapping("/fill-tables")
  ModelAndView fillTables(@RequestParam String database, WebRequest form) {
    return PageAnswers.attempt(
        () ->
            PageAnswers.show("fill")
                .addObject("database", database)
                .addObject("chosen", chosen(form)),
        () -> tables.tables(database));
  }

  @PostMapping("/fill-tables")
  ModelAndView fillTables(
      @RequestParam String database,
      @RequestParam String url,
      @RequestParam(defaultValue = "false") boolean deleteMissing,
      WebRequest form) {
    Drafts drafts = new Drafts(site);
    return PageAnswers.attempt(
        () -> editor("Tables", drafts.fillingDatabase(database, chosen(form), url, deleteMissing)),
        () -> fillTables(database, form));
  }

  /** Empty for all tables. Spring's own binding would split a lone name at its commas. */
  private static List<String> chosen(WebRequest form) {
    String[] ticked = form.getParameterValues("tables");
    if (form.getParameter("all") != null) {
      return List.of();
    } else if (ticked == null) {
      throw Failure.wrong("No table is ticked. Tick some, or choose all.");
    }
    return List.of(ticked);
  }

  private ModelAndView editor(String name, Proposal proposal) {
    return requests.propose(name, proposal.xml()).addObject("proposal", proposal);
  }
}
