package rds.web.admin;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.ModelAndView;
import rds.Failure;
import rds.manage.Dependents;
import rds.manage.Dependents.Dependent;
import rds.manage.DocumentEdits;
import rds.remote.Credential;
import rds.remote.Remote;
import rds.site.Site;
import rds.site.databases.SiteRemotes;
import rds.web.admin.page.InUse;
import rds.web.admin.page.Listing;
import rds.web.admin.page.PageAnswers;
import rds.web.admin.page.Revision;

/** Remotes. A secret goes in, and never comes back. */
@Controller
@RequestMapping("/admin/remotes")
record RemotePages(Site site) {

  @GetMapping
  ModelAndView list() {
    return PageAnswers.show("remotes")
        .addObject(
            "remotes",
            Listing.of(
                site.remotes().all(),
                each -> each.prefix() + " " + requireNonNullElse(each.name(), "")));
  }

  /** For a prefix that is already stored, whatever is left blank stays. */
  @PostMapping
  ModelAndView add(@RequestParam Map<String, String> form) {
    return PageAnswers.attempt(
        () -> {
          Remote typed = typed(form, null);
          Remote old = site.remotes().find(typed.prefix().toString()).orElse(null);
          return save(old, SiteRemotes.merged(old, typed), form);
        },
        this::list);
  }

  /** A cure may link here with a prefix that is not stored yet. */
  @GetMapping("/edit")
  ModelAndView edit(@RequestParam String remote) {
    Remote stored = site.remotes().find(remote).orElse(null);
    return PageAnswers.show("remote")
        .addObject("stored", stored)
        .addObject("revision", revision(stored));
  }

  @PostMapping("/edit")
  synchronized ModelAndView edit(
      @RequestParam String remote, @RequestParam Map<String, String> form) {
    return PageAnswers.attempt(
        () -> {
          Remote old = site.remotes().find(remote).orElse(null);
          Remote typed =
              typed(form, old == null || form.containsKey("clear") ? null : old.credential());
          revision(old).requireSeen(form, "remote", revision(typed));
          if (old != null) {
            Dependents dependents = new Dependents(site);
            List<Dependent> kept = dependents.ofRemote(typed);
            List<Dependent> lost =
                dependents.ofRemote(old).stream().filter(each -> !kept.contains(each)).toList();
            InUse.requireConfirmed(form, "Change", remote, lost);
          }
          return save(old, typed, form);
        },
        () -> edit(remote));
  }

  @PostMapping("/remove")
  ModelAndView remove(@RequestParam String remote, @RequestParam Map<String, String> form) {
    return PageAnswers.attempt(
        () -> {
          Remote stored = site.remotes().named(remote);
          InUse.requireConfirmed(form, "Remove", remote, new Dependents(site).ofRemote(stored));
          site.remotes().remove(stored);
          return PageAnswers.redirect("remotes", "Removed " + remote + ".");
        },
        this::list);
  }

  private ModelAndView save(@Nullable Remote old, Remote remote, Map<String, String> form) {
    new DocumentEdits(site).save(old, remote, form.containsKey("plainHttp"));
    return PageAnswers.redirect("remotes", "Stored the remote " + remote.prefix() + ".");
  }

  /** With no secret typed, it has the secret of {@code kept}. */
  private static Remote typed(Map<String, String> form, @Nullable Credential kept) {
    String label = form.getOrDefault("label", "").strip();
    String secret = form.getOrDefault("secret", "");
    if (secret.isEmpty() && kept != null) {
      secret = kept.secret();
    } else if (secret.isEmpty() && !label.isEmpty() && !form.containsKey("clear")) {
      throw Failure.wrong("Give the secret too, or leave out the name \"" + label + "\".");
    }
    return new Remote(
        SiteRemotes.prefix(form.getOrDefault("prefix", "")),
        PageAnswers.filled(form.getOrDefault("name", "")),
        secret.isEmpty()
            ? null
            : SiteRemotes.credential(form.getOrDefault("scheme", "Bearer"), label, secret),
        PageAnswers.filled(form.getOrDefault("ca", "")));
  }

  private static Revision revision(@Nullable Remote remote) {
    return remote == null
        ? Revision.NONE
        : Revision.of(
            "URL prefix", remote.prefix().toString(),
            "Short name", requireNonNullElse(remote.name(), ""),
            "Presents", Objects.toString(remote.credential(), "nothing"),
            "Private CA", requireNonNullElse(remote.trustedCa(), ""));
  }
}
