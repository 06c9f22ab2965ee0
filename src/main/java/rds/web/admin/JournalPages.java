package rds.web.admin;

import jakarta.servlet.http.HttpServletResponse;
import java.io.OutputStream;
import java.security.Principal;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.ModelAndView;
import rds.Failure;
import rds.manage.Export;
import rds.protocol.Compression;
import rds.respond.Reply;
import rds.respond.Responder;
import rds.site.Site;
import rds.site.runs.PendingRun;
import rds.site.tasks.Document;
import rds.web.admin.page.PageAnswers;

/** Undo, replay and export. */
@Controller
@RequestMapping("/admin")
record JournalPages(Site site, Responder responder) {

  @PostMapping("/runs/{id}/undo")
  ModelAndView undo(@PathVariable long id, Principal admin) {
    return PageAnswers.redirect(
        "runs/" + site.runner().start(site.recovery().undo(id, admin.getName())));
  }

  @GetMapping("/replay")
  ModelAndView replayForm() {
    return PageAnswers.show("replay");
  }

  @PostMapping("/replay")
  ModelAndView replay(
      @RequestParam String since, @RequestParam(defaultValue = "") String skip, Principal admin) {
    return PageAnswers.attempt(
        () -> {
          Set<Long> skipped =
              Stream.of(skip.split("[\\s,]+", -1))
                  .filter(word -> !word.isEmpty())
                  .map(JournalPages::run)
                  .collect(Collectors.toSet());
          PendingRun pending = site.recovery().replay(run(since.strip()), skipped, admin.getName());
          return PageAnswers.redirect("runs/" + site.runner().start(pending));
        },
        this::replayForm);
  }

  /** A POST, since the task may have a {@code RunSQL}. */
  @PostMapping("/responses/{id}/export")
  void export(@PathVariable long id, HttpServletResponse response) {
    Document task = PageAnswers.found(site.documents().find(Document.Kind.RESPONSE, id));
    String file = task.name().replaceAll("[^\\w-]+", "_") + ".xml.gz";
    Reply download =
        (status, headers) -> {
          if (status != 200) {
            return OutputStream.nullOutputStream();
          }
          response.setContentType("application/gzip");
          response.setHeader("Content-Disposition", "attachment; filename=\"" + file + "\"");
          return response.getOutputStream();
        };
    Export export = new Export(task, null, Map.of(), false);
    Failure failure = export.answer(responder, Compression.GZIP, download).failure();
    // A later failure stands in the file, in place of its End.
    if (failure != null && response.getContentType() == null) {
      throw failure;
    }
  }

  private static long run(String typed) {
    if (!typed.matches("\\d{1,18}")) {
      throw Failure.wrong("\"" + typed + "\" is not a run's number.");
    }
    return Long.parseLong(typed);
  }
}
