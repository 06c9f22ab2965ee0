package rds.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.util.FileSystemUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import rds.Progress;
import rds.manage.DocumentEdits;
import rds.remote.Credential;
import rds.remote.Remote;
import rds.request.RunOptions;
import rds.site.Site;
import rds.site.access.Profile;
import rds.site.history.RunDetail;
import rds.site.runs.RunRequest;
import rds.site.store.Home;
import rds.site.tasks.Document;
import rds.site.tasks.Document.Kind;
import rds.site.tasks.Documents.Edit;
import rds.site.tasks.Schedule;
import rds.web.ResponderServlet;
import rds.web.Server;

@Command(
    name = "demo",
    header = "Start two sample sites, and sync one from the other.",
    description =
        "Both listen on loopback, and live in a temporary folder that goes when the demo ends.")
final class DemoCommand extends Subcommand implements Callable<Integer> {
  private static final Site.Use SERVING = new Site.Use(true, null);
  private static final String TASK = "Directory";

  @Option(names = "--once", description = "Exit after the sync.")
  private boolean once;

  @Override
  public Integer call() throws IOException, InterruptedException {
    note("Starting two sites ...");
    try (ShutdownHook stop = new ShutdownHook()) {
      Path folder = Files.createTempDirectory("rds-demo");
      try (Site office = Site.open(new Home(folder.resolve("office")), SERVING);
          Site branch = Site.open(new Home(folder.resolve("branch")), SERVING);
          Server officeServer = new Server(office, "127.0.0.1", 0);
          Server branchServer = new Server(branch, "127.0.0.1", 0)) {
        String token = publish(office);
        URI prefix = URI.create(officeServer.url() + ResponderServlet.PATH);
        new DocumentEdits(branch)
            .save(null, new Remote(prefix, "hq", new Credential.Bearer(token), null), false);
        say(
            "The branch at %s syncs from the head office at %s\n"
                .formatted(branchServer.url(), officeServer.url()));
        if (!sync(branch)) {
          return 1;
        }
        if (!once) {
          invite(office, officeServer, branch, branchServer);
          stop.await();
        }
        return 0;
      } finally {
        FileSystemUtils.deleteRecursively(folder);
      }
    }
  }

  /** Fills the head office's tables, and answers the token that may read them. */
  private static String publish(Site office) throws IOException {
    new ResourceDatabasePopulator(resource("demo.sql"))
        .execute(new DriverManagerDataSource(office.databases().list().get(0).address().url()));
    Edit edit = new Edit(TASK, resource("demo-response.xml").getContentAsString(UTF_8));
    String token = office.accounts().add("branch", Profile.PLAIN);
    office.grants().grant(office.documents().put(Kind.RESPONSE, edit, "demo"), "branch", false);
    return token;
  }

  private boolean sync(Site branch) throws IOException {
    String xml = resource("demo-request.xml").getContentAsString(UTF_8);
    Document task = branch.documents().put(Kind.REQUEST, new Edit(TASK, xml), "demo");
    RunDetail run =
        branch.runner().run(RunRequest.of(task, RunOptions.APPLY, "demo"), new Progress());
    new RunText(terminal()).print(run, false);
    branch.documents().put(Kind.REQUEST, new Edit(TASK, xml, new Schedule.Every(0), true), "demo");
    return run.run().failure() == null;
  }

  private void invite(Site office, Server officeServer, Site branch, Server branchServer) {
    say(
        """

            It now syncs every minute. Open each admin, and choose a name and password:
              Head office  %s
              Branch       %s

            Edit the head office's tables with any SQLite tool, and watch the branch follow:
              %s

            Ctrl-C stops both sites and deletes them."""
            .formatted(
                officeServer.url() + office.invitations().first().orElseThrow(),
                branchServer.url() + branch.invitations().first().orElseThrow(),
                office.home().defaultDatabase()));
  }

  private static ClassPathResource resource(String name) {
    return new ClassPathResource(name, DemoCommand.class);
  }
}
