package rds.web.admin;

import java.security.Principal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.ModelAndView;
import rds.Failure;
import rds.site.Site;
import rds.site.access.Account;
import rds.site.access.Grants;
import rds.site.access.Profile;
import rds.web.admin.page.Listing;
import rds.web.admin.page.Page;
import rds.web.admin.page.PageAnswers;

/** Accounts, their tokens, and admins' invitations. */
@Controller
@RequestMapping("/admin/accounts")
record AccountPages(Site site) {

  @GetMapping
  ModelAndView list() {
    List<Account> accounts = site.accounts().list();
    Map<String, Grants.Fetch> last = new HashMap<>();
    site.grants().fetches().forEach(fetch -> last.putIfAbsent(fetch.caller(), fetch));
    return PageAnswers.show("accounts")
        .addObject("accounts", accounts)
        .addObject("listed", Listing.of(accounts, Account::name))
        .addObject("grants", site.grants().all())
        .addObject("fetches", last);
  }

  @PostMapping
  ModelAndView add(
      @RequestParam String name,
      @RequestParam(defaultValue = "false") boolean admin,
      @RequestParam(defaultValue = "false") boolean monitor,
      @RequestParam(defaultValue = "") String groups,
      @RequestParam(defaultValue = "") String expectEvery) {
    return PageAnswers.attempt(
        () -> {
          Profile profile = new Profile(admin, monitor, List.of(groups), expectEvery);
          return token(name, site.accounts().add(name, profile));
        },
        this::list);
  }

  @PostMapping("/rotate")
  ModelAndView rotate(
      @RequestParam String account, @RequestParam(defaultValue = "0") double grace) {
    return PageAnswers.attempt(
        () -> token(account, site.accounts().rotate(site.accounts().named(account), grace)),
        this::list);
  }

  @PostMapping("/invite")
  ModelAndView invite(@RequestParam String account) {
    String link = PageAnswers.siteUrl() + site.invitations().invite(site.accounts().named(account));
    return PageAnswers.redirect(
            "accounts",
            "This link sets the password of \"" + account + "\". It works once, within 24 hours.")
        .addObject(Page.SECRET, link);
  }

  @PostMapping("/remove")
  ModelAndView remove(@RequestParam String account, Principal admin) {
    return PageAnswers.attempt(
        () -> {
          Account named = site.accounts().named(account);
          if (named.name().equals(admin.getName())) {
            throw Failure.wrong("You cannot remove your own account here. Ask another admin.");
          }
          site.accounts().remove(named);
          return PageAnswers.redirect("accounts", "Removed \"" + account + "\".");
        },
        this::list);
  }

  private static ModelAndView token(String account, String token) {
    return PageAnswers.redirect(
            "accounts",
            "Here is the token of \"" + account + "\". Copy it now: it cannot be shown again.")
        .addObject(Page.SECRET, token);
  }
}
