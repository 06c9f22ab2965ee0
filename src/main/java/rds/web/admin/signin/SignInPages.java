package rds.web.admin.signin;

import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpSession;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.ModelAndView;
import rds.Failure;
import rds.site.Site;
import rds.site.access.Account;
import rds.web.admin.page.Page;
import rds.web.admin.page.PageAnswers;

/** The pages that need no session: signing in, and choosing a password. */
@Controller
public record SignInPages(Site site) {

  @GetMapping({"/", "/admin"})
  ModelAndView root() {
    return PageAnswers.redirect("");
  }

  @GetMapping("/admin/sign-in")
  ModelAndView signIn(@RequestParam Map<String, String> query, HttpSession session) {
    ModelAndView page =
        PageAnswers.show("signIn")
            .addObject("name", Objects.toString(session.getAttribute(Security.TYPED_NAME), ""));
    if (query.containsKey("wait")) {
      page.addObject(Page.ERROR, "Too many attempts. Wait a minute.")
          .setStatus(HttpStatus.TOO_MANY_REQUESTS);
    } else if (query.containsKey("wrong")) {
      page.addObject(Page.ERROR, "That name or password is wrong.");
    }
    return page;
  }

  @GetMapping("/admin/welcome")
  ModelAndView welcome(@RequestParam(defaultValue = "") String code) {
    return site.invitations()
        .find(code)
        .map(invitation -> PageAnswers.show("welcome").addObject("invitation", invitation))
        .orElseGet(
            () ->
                PageAnswers.redirect("sign-in")
                    .addObject(Page.ERROR, "That link was used, or is too old."));
  }

  @PostMapping("/admin/welcome")
  ModelAndView accept(
      @RequestParam String code,
      @RequestParam String username,
      @RequestParam String password,
      @RequestParam @Nullable String repeated,
      HttpServletRequest request) {
    return PageAnswers.attempt(
        () -> {
          if (repeated != null && !repeated.equals(password)) {
            throw Failure.wrong("The two passwords differ. Type them again.");
          }
          return enter(site.invitations().accept(code, username, password), password, request);
        },
        () -> welcome(code));
  }

  private static ModelAndView enter(Account account, String password, HttpServletRequest request) {
    try {
      request.changeSessionId();
      request.login(account.name(), password);
      return PageAnswers.redirect("");
    } catch (ServletException alreadySignedInOrThrottled) {
      return PageAnswers.redirect("sign-in", "Your password is set. Sign in with it.");
    }
  }
}
