package rds.web.admin.signin;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpSession;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.authentication.LockedException;
import org.springframework.security.authorization.AuthorizationDecision;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.core.Authentication;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.csrf.CsrfException;
import org.springframework.security.web.header.writers.ReferrerPolicyHeaderWriter.ReferrerPolicy;
import rds.site.Site;
import rds.site.access.Account;
import rds.web.admin.page.Page;

/** Keeps {@code /admin} for admins who have signed in with a password. No token opens it. */
@Configuration(proxyBeanMethods = false)
class Security {
  /** In the session, the name of the last sign-in that was refused. */
  static final String TYPED_NAME = "typed name";

  private static final String WANTED = "wanted page";
  private static final String SIGN_IN = "/admin/sign-in";
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " form-action 'self'; base-uri 'self'; frame-ancestors 'none'";

  @Bean
  SecurityFilterChain adminOnly(HttpSecurity http, Site site) {
    return http.securityMatcher("/admin/**")
        .authorizeHttpRequests(
            paths ->
                paths
                    .requestMatchers(SIGN_IN, "/admin/welcome")
                    .permitAll()
                    .anyRequest()
                    .access(
                        (who, request) -> new AuthorizationDecision(stillAdmin(who.get(), site))))
        .formLogin(
            form ->
                form.loginPage(SIGN_IN)
                    .successHandler((request, response, who) -> toWanted(request, response))
                    .failureHandler(Security::refused))
        .logout(out -> out.logoutUrl("/admin/sign-out").logoutSuccessUrl(SIGN_IN))
        .requestCache(cache -> cache.disable())
        .exceptionHandling(
            refusal ->
                refusal
                    .authenticationEntryPoint(
                        (request, response, why) -> signInFirst(request, response))
                    .accessDeniedHandler(Security::denied))
        .headers(
            headers ->
                headers
                    .contentSecurityPolicy(csp -> csp.policyDirectives(POLICY))
                    .referrerPolicy(referrer -> referrer.policy(ReferrerPolicy.NO_REFERRER))
                    // It would bind every other service on this host and its subdomains.
                    .httpStrictTransportSecurity(hsts -> hsts.disable()))
        .build();
  }

  /** A session ends when its account is removed, or gets a new password. */
  private static boolean stillAdmin(@Nullable Authentication who, Site site) {
    return who != null
        && who.getPrincipal() instanceof Account then
        && site.accounts()
            .find(then.name())
            .filter(now -> now.admin() && Objects.equals(now.passwordHash(), then.passwordHash()))
            .isPresent();
  }

  private static void refused(
      HttpServletRequest request, HttpServletResponse response, Exception why) throws IOException {
    request.getSession().setAttribute(TYPED_NAME, request.getParameter("username"));
    toSignIn(request, response, why instanceof LockedException ? "?wait" : "?wrong");
  }

  private static void denied(
      HttpServletRequest request, HttpServletResponse response, AccessDeniedException why)
      throws IOException {
    if (why instanceof CsrfException) {
      response.sendError(403);
    } else {
      request.getSession().invalidate();
      signInFirst(request, response);
    }
  }

  /** Remembers the page that was asked for, unless a page only refreshed itself. */
  private static void signInFirst(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    if (request.getMethod().equals("GET") && request.getHeader("X-Requested-With") == null) {
      request.getSession().setAttribute(WANTED, new Page(request, Map.of()).origin());
    }
    toSignIn(request, response, "");
  }

  private static void toWanted(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    HttpSession session = request.getSession();
    String wanted = Objects.toString(session.getAttribute(WANTED), "");
    session.removeAttribute(WANTED);
    session.removeAttribute(TYPED_NAME);
    response.sendRedirect(request.getContextPath() + "/admin/" + wanted);
  }

  private static void toSignIn(
      HttpServletRequest request, HttpServletResponse response, String query) throws IOException {
    response.sendRedirect(request.getContextPath() + SIGN_IN + query);
  }
}
