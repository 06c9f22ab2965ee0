package rds.web.admin;

import java.security.Principal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseBody;
import org.springframework.web.servlet.ModelAndView;
import rds.Failure;
import rds.Words;
import rds.manage.Dependents;
import rds.manage.DocumentEdits;
import rds.site.Site;
import rds.site.tasks.Document;
import rds.site.tasks.Document.Kind;
import rds.site.tasks.Documents;
import rds.site.tasks.Schedule;
import rds.site.tasks.TaskStatus;
import rds.task.xml.TaskMistake;
import rds.web.admin.page.InUse;
import rds.web.admin.page.Page;
import rds.web.admin.page.PageAnswers;
import rds.web.admin.page.Revision;

/** What the pages of both kinds of task and of contents share. An id is a number, or "new". */
abstract class DocumentPages {
  final Site site;
  private final Kind kind;

  DocumentPages(Site site, Kind kind) {
    this.site = site;
    this.kind = kind;
  }

  abstract ModelAndView page(EditorState editing);

  @Nullable Schedule schedule(Map<String, String> form) {
    return null;
  }

  private @Nullable Schedule schedule(Document stored) {
    return site.timetable().of(stored.id()).map(TaskStatus::schedule).orElse(null);
  }

  @GetMapping("/{id}")
  ModelAndView open(@PathVariable String id, @RequestParam @Nullable Long version) {
    if (id.equals("new")) {
      return page(editing(null, "", "", true, true));
    }
    Document stored = PageAnswers.found(find(id));
    Optional<Document.Version> earlier =
        site.documents().versions(stored).stream()
            .filter(each -> version != null && each.id() == version)
            .findFirst();
    String xml = earlier.map(Document.Version::xml).orElse(stored.xml());
    ModelAndView page =
        page(editing(stored, stored.name(), xml, stored.enabled(), earlier.isEmpty()));
    String notice = "This is the XML that was saved %s. Save to go back to it.";
    earlier.ifPresent(
        each -> page.addObject(Page.NOTICE, notice.formatted(Words.when(each.saved()))));
    return page;
  }

  /** A new document's editor, with a suggestion in it. */
  ModelAndView propose(String name, String xml) {
    return page(editing(null, name, xml, true, false))
        .addObject(Page.NOTICE, "Here is a task to begin with. Nothing is stored until you save.");
  }

  @GetMapping("/{id}/copy")
  ModelAndView copy(@PathVariable long id) {
    Document original = document(id);
    return page(editing(null, "Copy of " + original.name(), original.xml(), true, false))
        .addObject("schedule", schedule(original))
        .addObject(
            Page.NOTICE,
            "This is a copy of \"%s\". Nothing is stored until you save."
                .formatted(original.name()));
  }

  /** One at a time, so that of two edits of one revision, the second is seen to be stale. */
  @PostMapping("/{id}")
  synchronized ModelAndView save(
      @PathVariable String id, @RequestParam Map<String, String> form, Principal admin) {
    EditorState typed = typed(id, form);
    Document old = typed.stored();
    if (old == null && !id.equals("new")) {
      form.putIfAbsent(Revision.FIELD, "of what was removed");
    }
    return PageAnswers.attempt(
        () -> {
          Documents.Edit edit =
              new Documents.Edit(typed.name(), typed.xml(), schedule(form), typed.enabled());
          Revision next =
              revision(typed.name().strip(), typed.xml(), typed.enabled(), edit.schedule());
          typed.revision().requireSeen(form, kind.noun(), next);
          if (old != null && !old.name().equalsIgnoreCase(typed.name().strip())) {
            InUse.requireConfirmed(form, "Rename", old.name(), new Dependents(site).of(old));
          }
          Document saved = new DocumentEdits(site).save(kind, old, edit, admin.getName());
          return PageAnswers.redirect(EditorState.path(saved), "Saved.").addObject("saved", true);
        },
        () -> page(typed));
  }

  @PostMapping("/{id}/remove")
  ModelAndView remove(@PathVariable long id, @RequestParam Map<String, String> form) {
    Document document = document(id);
    return PageAnswers.attempt(
        () -> {
          InUse.requireConfirmed(
              form, "Remove", document.name(), new Dependents(site).of(document));
          site.documents().remove(document);
          return PageAnswers.redirect(
              EditorState.section(kind), "Removed \"" + document.name() + "\".");
        },
        () -> open(Long.toString(id), null));
  }

  /** For the editor's check while typing. Line 0 means that there is no mistake. */
  @PostMapping("/check")
  @ResponseBody
  Map<String, Object> check(@RequestParam String xml) {
    try {
      kind.check(xml);
      return Map.of("line", 0, "message", "This is a valid " + kind.noun() + ".");
    } catch (Failure failure) {
      int line = failure instanceof TaskMistake mistake ? mistake.line() : 1;
      return Map.of("line", line, "message", failure.problem());
    }
  }

  EditorState typed(String id, Map<String, String> form) {
    return editing(
        find(id).orElse(null),
        form.getOrDefault("name", ""),
        form.getOrDefault("xml", "").replace("\r\n", "\n"),
        form.containsKey("enabled"),
        false);
  }

  Document document(long id) {
    return PageAnswers.found(site.documents().find(kind, id));
  }

  private Optional<Document> find(String id) {
    return id.matches("[0-9]{1,18}")
        ? site.documents().find(kind, Long.parseLong(id))
        : Optional.empty();
  }

  private EditorState editing(
      @Nullable Document stored, String name, String xml, boolean enabled, boolean pristine) {
    return new EditorState(
        kind,
        stored,
        name,
        xml,
        enabled,
        pristine,
        stored == null
            ? Revision.NONE
            : revision(stored.name(), stored.xml(), stored.enabled(), schedule(stored)),
        stored == null ? List.of() : site.documents().versions(stored));
  }

  private static Revision revision(
      String name, String xml, boolean enabled, @Nullable Schedule schedule) {
    String state = enabled ? "enabled" : "disabled";
    String when = schedule == null ? "" : schedule.words();
    return Revision.of("Name", name, "State", state, "Schedule", when, "XML", xml);
  }
}
