package rds.web;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.web.servlet.support.SpringBootServletInitializer;
import org.springframework.context.support.GenericApplicationContext;
import rds.site.Site;
import rds.site.store.Home;
import rds.site.store.Setting;

/** Starts the site in a stand-alone Tomcat. Its home is {@code rds.home} or {@code RDS_HOME}. */
public final class Deployment extends SpringBootServletInitializer {
  private static final Logger log = LoggerFactory.getLogger(Deployment.class);

  @Override
  protected SpringApplicationBuilder configure(SpringApplicationBuilder builder) {
    setRegisterErrorPageFilter(true);
    return WebApp.configure(builder)
        .initializers(
            (GenericApplicationContext context) -> {
              Home home = Home.chosen(context.getEnvironment().getProperty("rds.home"));
              context.registerBean("site", Site.class, () -> open(home));
            });
  }

  private static Site open(Home home) {
    Site site = Site.open(home, new Site.Use(true, null));
    log.info("Serving the site in {}", home.folder());
    String url = site.settings().text(Setting.URL).orElse("this application's URL, followed by ");
    site.invitations()
        .first()
        .ifPresent(link -> log.info("Create the first admin at {}{}", url, link));
    return site;
  }
}
