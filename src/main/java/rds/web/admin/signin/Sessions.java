package rds.web.admin.signin;

import jakarta.servlet.ServletContext;
import jakarta.servlet.SessionCookieConfig;
import jakarta.servlet.SessionTrackingMode;
import java.util.Set;
import org.springframework.boot.web.servlet.ServletContextInitializer;
import org.springframework.core.Ordered;
import org.springframework.stereotype.Component;
import rds.site.Site;
import rds.site.cluster.Cluster;
import rds.site.store.Setting;
import rds.web.admin.page.PageAnswers;

/** Sets up admins' sessions, which on one machine are the container's own. */
@Component
record Sessions(Site site) implements ServletContextInitializer, Ordered {

  @Override
  public void onStartup(ServletContext context) {
    site.settings()
        .text(Setting.URL)
        .ifPresent(url -> context.setAttribute(PageAnswers.SITE_URL, url));
    context.setSessionTimeout(60);
    context.setSessionTrackingModes(Set.of(SessionTrackingMode.COOKIE));
    SessionCookieConfig cookie = context.getSessionCookieConfig();
    // Browsers share cookies between the ports of a host, where two sites may run.
    String id = site.cluster().map(Cluster::id).orElse(site.home().folder().toString());
    cookie.setName("rds-" + Integer.toHexString(id.hashCode()));
    cookie.setHttpOnly(true);
    cookie.setSecure(site.settings().text(Setting.URL).orElse("").startsWith("https:"));
    cookie.setAttribute("SameSite", "Lax");
    site.cluster().ifPresent(cluster -> ClusterSessions.install(cluster, context));
  }

  /** Before Spring Security's filter, which needs the session. */
  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE + 1;
  }
}
