package rds.cli;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import rds.site.Site;
import rds.site.store.Setting;
import rds.web.Server;

@Command(
    name = "serve",
    header = "Run a site: the responder, the schedules and the admin pages.",
    description =
        "A new site serves no task until it is granted, and prints a link that creates its first admin.",
    footer = {"", "Example: rds serve --port 8080 --db jdbc:postgresql://localhost/shop"})
final class ServeCommand extends Subcommand implements Callable<Integer> {
  @Option(names = "--port", paramLabel = "N", description = "By default 8080. 0 takes a free port.")
  private int port = 8080;

  @Option(
      names = "--bind",
      paramLabel = "ADDR",
      description =
          "By default 127.0.0.1, which only this machine can reach. 0.0.0.0 is every address.")
  private String bind = "127.0.0.1";

  @Option(
      names = "--db",
      paramLabel = "JDBC_URL",
      description = "Use this as the default database, until the site stops.")
  private @Nullable String database;

  @Option(
      names = "--node-url",
      paramLabel = "URL",
      description =
          "Where a cluster's other nodes reach this one. By default the address that it is bound to, or its machine's name.")
  private @Nullable String nodeUrl;

  @Override
  public Integer call() throws InterruptedException {
    try (ShutdownHook stop = new ShutdownHook();
        Site site = Site.open(home(), new Site.Use(true, database));
        Server server = new Server(site, bind, port, nodeUrl)) {
      String url = site.settings().text(Setting.URL).orElse(server.url());
      say("RDS is serving at " + server.url() + " from " + home().folder());
      say(
          site.invitations()
              .first()
              .map(link -> "Create the first admin, once, at " + url + link)
              .orElse("The admin is at " + url + "/admin"));
      stop.await();
    }
    return 0;
  }
}
