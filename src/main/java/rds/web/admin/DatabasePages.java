package rds.web.admin;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.ModelAndView;
import rds.Cure;
import rds.Failure;
import rds.database.Address;
import rds.manage.Dependents;
import rds.manage.DocumentEdits;
import rds.site.Site;
import rds.site.databases.SiteDatabases.Entry;
import rds.site.store.FailureText;
import rds.web.admin.page.InUse;
import rds.web.admin.page.Listing;
import rds.web.admin.page.Page;
import rds.web.admin.page.PageAnswers;
import rds.web.admin.page.Revision;

/** The site's databases: adding, editing, testing and removing them. */
@Controller
@RequestMapping("/admin/databases")
record DatabasePages(Site site) {

  @GetMapping
  ModelAndView list() {
    return show("databases")
        .addObject("databases", Listing.of(site.databases().list(), Entry::name));
  }

  /** Only Edit replaces a stored database, since it shows what is there. */
  @PostMapping
  ModelAndView add(@RequestParam String name, @RequestParam Map<String, String> form) {
    return PageAnswers.attempt(
        () -> {
          requireNotReplaced(name);
          Optional<String> taken = find(name).filter(Entry::stored).map(Entry::name);
          if (taken.isPresent()) {
            throw Failure.wrong(
                    "Nothing was saved. There is a database \"%s\" already.".formatted(taken.get()))
                .curedBy(
                    Cure.Action.EDIT_DATABASE.of(
                        taken.get(), "Choose another name, or edit that one."));
          }
          return save(name, typed(form, null), form);
        },
        this::list);
  }

  @GetMapping("/edit")
  ModelAndView edit(@RequestParam String database) {
    Optional<Entry> stored = find(database);
    return show("database")
        .addObject("stored", stored.orElse(null))
        .addObject("revision", revision(stored.map(Entry::address).orElse(null)));
  }

  @PostMapping("/edit")
  synchronized ModelAndView edit(
      @RequestParam String name, @RequestParam Map<String, String> form) {
    return PageAnswers.attempt(
        () -> {
          requireNotReplaced(name);
          Address old = find(name).map(Entry::address).orElse(null);
          Address typed = typed(form, old);
          revision(old).requireSeen(form, "database", revision(typed));
          return save(name, typed, form);
        },
        () -> edit(name));
  }

  @PostMapping("/test")
  ModelAndView test(@RequestParam String database) {
    return PageAnswers.attempt(
        () -> answers(database, site.databases().test(database)), this::list);
  }

  @PostMapping("/remove")
  ModelAndView remove(@RequestParam String database, @RequestParam Map<String, String> form) {
    return PageAnswers.attempt(
        () -> {
          InUse.requireConfirmed(
              form, "Remove", database, new Dependents(site).ofDatabase(database));
          site.databases().remove(database);
          return PageAnswers.redirect(
              "databases", "Removed \"" + database + "\". Its tables are as they were.");
        },
        this::list);
  }

  /** What was stored would lie unused, and then take over at some later start. */
  private void requireNotReplaced(String name) {
    if (site.databases().isReplaced(name.strip())) {
      throw Failure.wrong(
          "Nothing was saved. This site was started with --db, which stands in for \"default\". Start it without, or add the database under another name.");
    }
  }

  /** The test comes first, so that a mistake replaces nothing. */
  private ModelAndView save(String name, Address address, Map<String, String> form) {
    ModelAndView saved;
    try {
      saved = answers(name, site.databases().test(address, form.containsKey("create")));
    } catch (Failure | DataAccessException e) {
      String fault = FailureText.explain(e).problem();
      if (!form.containsKey("untested")) {
        throw Failure.wrong("Nothing was saved. " + fault);
      }
      saved =
          PageAnswers.redirect("databases")
              .addObject(Page.ERROR, "\"" + name + "\" is stored, but does not work. " + fault);
    }
    new DocumentEdits(site).put(name, address);
    return saved;
  }

  /** A URL or a password that is left blank is that of {@code old}. */
  private static Address typed(Map<String, String> form, @Nullable Address old) {
    String url = form.getOrDefault("url", "").strip();
    String password = form.getOrDefault("password", "");
    String kept = old == null || form.containsKey("clear") ? null : old.password();
    return new Address(
        url.isEmpty() && old != null ? old.url() : url,
        PageAnswers.filled(form.getOrDefault("user", "")),
        password.isEmpty() ? kept : password);
  }

  private static ModelAndView answers(String name, String answer) {
    return PageAnswers.redirect("databases", "\"" + name + "\" answers: " + answer + ".");
  }

  private Optional<Entry> find(String name) {
    return site.databases().list().stream()
        .filter(each -> each.name().equalsIgnoreCase(name.strip()))
        .findFirst();
  }

  private ModelAndView show(String template) {
    return PageAnswers.show(template).addObject("drivers", site.home().drivers().toString());
  }

  private static Revision revision(@Nullable Address address) {
    return address == null
        ? Revision.NONE
        : Revision.of(
            "JDBC URL", address.toString(), "User", requireNonNullElse(address.user(), ""));
  }
}
