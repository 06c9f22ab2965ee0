package rds.web.admin;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.ModelAndView;
import rds.manage.Drafts;
import rds.respond.Preview;
import rds.respond.Responder;
import rds.site.Site;
import rds.site.access.Grants;
import rds.site.access.Profile;
import rds.site.tasks.Document;
import rds.task.ResponseTask;
import rds.task.TaskXml;
import rds.task.xml.TaskMistake;
import rds.web.ResponderServlet;
import rds.web.admin.page.Listing;
import rds.web.admin.page.Page;
import rds.web.admin.page.PageAnswers;

/** Response tasks: their list, editor and preview, who may read them, and how. */
@Controller
@RequestMapping("/admin/responses")
final class ResponsePages extends DocumentPages {
  private static final int PREVIEWED = 10;

  private final Responder responder;

  ResponsePages(Site site, Responder responder) {
    super(site, Document.Kind.RESPONSE);
    this.responder = responder;
  }

  @GetMapping
  ModelAndView list() {
    List<Document> all = site.documents().list(Document.Kind.RESPONSE);
    Map<Long, Grants.Fetch> last = new HashMap<>();
    site.grants().fetches().forEach(fetch -> last.putIfAbsent(fetch.task(), fetch));
    return PageAnswers.show("responses")
        .addObject("tasks", Listing.of(all, Document::name))
        .addObject(
            "grants",
            site.grants().all().stream().collect(Collectors.groupingBy(Grants.Grant::task)))
        .addObject("fetches", last);
  }

  @Override
  ModelAndView page(EditorState editing) {
    ModelAndView page = PageAnswers.show("response").addObject("editing", editing);
    try {
      ResponseTask parsed = TaskXml.response(editing.xml());
      page.addObject("parameters", parsed.parameters())
          .addObject("obstacles", responder.obstacles(parsed));
    } catch (TaskMistake e) {
      // The editor shows the mistake, and the fields come once it is mended.
    }
    Document task = editing.stored();
    if (task != null) {
      page.addObject("url", url(task))
          .addObject("grants", site.grants().of(task))
          .addObject("accounts", site.accounts().list())
          .addObject(
              "fetches",
              site.grants().fetches().stream().filter(fetch -> fetch.task() == task.id()).toList());
    }
    return page;
  }

  /** The first rows of the XML as it stands in the editor, as a chosen caller would get them. */
  @PostMapping("/{id}/preview")
  ModelAndView preview(@PathVariable String id, @RequestParam Map<String, String> form) {
    EditorState typed = typed(id, form);
    Map<String, String> query = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    form.forEach(
        (field, value) -> {
          if (field.startsWith("parameter.") && !value.isEmpty()) {
            query.put(field.substring("parameter.".length()), value);
          }
        });
    String account = PageAnswers.filled(form.getOrDefault("account", ""));
    return PageAnswers.attempt(
        () -> {
          List<String> effects = new ArrayList<>();
          List<Preview> rows =
              responder.preview(
                  TaskXml.response(typed.xml()), account, query, PREVIEWED, effects::add);
          return page(typed).addObject("preview", rows).addObject("effects", effects);
        },
        () -> page(typed));
  }

  /** Naming an account that does not exist adds it, and shows its token. */
  @PostMapping("/{id}/grant")
  ModelAndView grant(
      @PathVariable long id,
      @RequestParam String grantee,
      @RequestParam(defaultValue = "false") boolean write) {
    Document task = document(id);
    return PageAnswers.attempt(
        () -> {
          String token =
              site.grants().knows(grantee) ? null : site.accounts().add(grantee, Profile.PLAIN);
          site.grants().grant(task, grantee, write);
          return token == null
              ? PageAnswers.redirect("responses/" + id, "Granted to " + grantee + ".")
              : PageAnswers.redirect(
                      "responses/" + id + "/connect",
                      "Added the account \"" + grantee + "\", and granted it this task.")
                  .addObject(Page.SECRET, token);
        },
        () -> open(Long.toString(id), null));
  }

  @PostMapping("/{id}/revoke")
  ModelAndView revoke(@PathVariable long id, @RequestParam String grantee) {
    site.grants().revoke(document(id), grantee, false);
    return PageAnswers.redirect("responses/" + id, "Revoked from " + grantee + ".");
  }

  @PostMapping("/{id}/read-only")
  ModelAndView readOnly(@PathVariable long id, @RequestParam String grantee) {
    site.grants().revoke(document(id), grantee, true);
    return PageAnswers.redirect("responses/" + id, grantee + " may no longer write.");
  }

  /** All that the other site needs. It has its own page, since it asks the database for columns. */
  @GetMapping("/{id}/connect")
  ModelAndView connect(@PathVariable long id) {
    Document task = document(id);
    return PageAnswers.show("connect")
        .addObject("task", task)
        .addObject("grants", site.grants().of(task))
        .addObject("prefix", PageAnswers.siteUrl() + ResponderServlet.PATH)
        .addObject("request", new Drafts(site).counterpart(task, url(task), responder));
  }

  private String url(Document task) {
    return PageAnswers.siteUrl() + ResponderServlet.PATH + "?task=" + Page.escaped(task.name());
  }
}
