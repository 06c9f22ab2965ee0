package rds.web;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.quartz.SchedulerException;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.context.ApplicationListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.event.ContextClosedEvent;
import rds.push.PushReceiver;
import rds.respond.Responder;
import rds.schedule.Maintenance;
import rds.site.Site;
import rds.site.cluster.Cluster;
import rds.view.TableTasks;

/** Wires one site into Spring, in its own Tomcat or in another's. */
@SpringBootConfiguration(proxyBeanMethods = false)
@EnableAutoConfiguration
@ComponentScan
class WebApp {
  /** The property that says where a cluster's other nodes reach this one. */
  static final String NODE_URL = "rds.node-url";

  /** Settings come from the site's store, never from a file that lies in the working folder. */
  static SpringApplicationBuilder configure(SpringApplicationBuilder builder) {
    return builder
        .sources(WebApp.class)
        .properties("spring.config.location=classpath:/rds/web/site.properties");
  }

  @Bean
  Responder responder(Site site) {
    return site.responder();
  }

  @Bean
  PushReceiver receiver(Site site, Responder responder) {
    return new PushReceiver(
        site.databases(), site.documents(), responder, site.runner(), site.home().scratch());
  }

  @Bean
  @Nullable NodeRelay relay(Site site) {
    return site.cluster()
        .map(cluster -> new NodeRelay(new Peers(cluster, site.settings())))
        .orElse(null);
  }

  @Bean
  ServletRegistrationBean<ResponderServlet> responderServlet(
      Site site,
      Responder responder,
      PushReceiver receiver,
      Optional<NodeRelay> relay,
      Metrics metrics) {
    return new ServletRegistrationBean<>(
        new ResponderServlet(site, responder, receiver, relay.orElse(null), metrics),
        ResponderServlet.PATH,
        TableTasks.PATH + "/*");
  }

  /** Tomcat would otherwise wait for live callers before it stops. */
  @Bean
  ApplicationListener<ContextClosedEvent> whenClosing(
      Site site, Responder responder, Optional<NodeRelay> relay) {
    return closing -> {
      site.cluster().ifPresent(Cluster::leave);
      responder.releaseWaiters();
      relay.ifPresent(NodeRelay::dismiss);
    };
  }

  @Bean
  Maintenance maintenance(Site site) throws SchedulerException {
    return new Maintenance(site);
  }

  /** A site that fails to start runs no task. */
  @Bean
  ApplicationListener<ApplicationReadyEvent> whenReady(
      Site site, Maintenance maintenance, Metrics metrics) {
    return ready -> {
      site.runner()
          .onEnd(
              run -> {
                metrics.ran(run);
                SiteLog.ran(run);
              });
      site.shared().follow();
      String nodeUrl = ready.getApplicationContext().getEnvironment().getProperty(NODE_URL);
      site.cluster().ifPresent(cluster -> cluster.register(nodeUrl));
      maintenance.start();
    };
  }
}
