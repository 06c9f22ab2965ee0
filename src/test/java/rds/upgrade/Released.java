package rds.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.springframework.core.io.ClassPathResource;
import rds.testing.Engine;
import rds.testing.TestDb;
import rds.testing.TestSite;

/** The files that the first release wrote. See {@code releases/README.md} among the resources. */
final class Released {
  /** Where the branch knew the office. Its positions and its outbox hold hashes of the URL. */
  static final InetSocketAddress OFFICE =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 18295);

  private Released() {}

  static Path file(String name) {
    try {
      return new ClassPathResource("releases/1/" + name).getFile().toPath();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static String text(String name) {
    try {
      return new ClassPathResource("releases/1/" + name).getContentAsString(UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static String task(String name) {
    return file("tasks/" + name + ".xml").toString();
  }

  /** A new database from a dump. */
  static TestDb restore(Engine engine, String dump) {
    String script = text(dump);
    // PostgreSQL's driver splits a script itself, and knows a function's body when it sees one.
    return engine
        .fresh()
        .sql(engine == Engine.POSTGRES ? new String[] {script} : script.split(";\n"));
  }

  /** The office, with a write grant for the branch. It does not serve yet. */
  static TestSite office(Path folder, Engine engine) {
    TestSite office = site(folder, engine, "office");
    office.ok("account", "add", "branch");
    Stream.of("Stock", "People", "Prices", "Takings")
        .forEach(
            name -> {
              office.ok(
                  "task",
                  "add",
                  "--response",
                  name,
                  task("office-" + name.toLowerCase(Locale.ROOT)));
              office.ok("grant", name, "branch", "--write");
            });
    return office;
  }

  /** The branch, whose last comparison was a moment ago. */
  static TestSite branch(Path folder, Engine engine, String token) {
    TestSite branch = site(folder, engine, "branch");
    branch.database().sql("UPDATE rds_positions SET compared = " + System.currentTimeMillis());
    String url = "http://127.0.0.1:" + OFFICE.getPort() + "/RDSResponder";
    branch.okPiped(token, "remote", "add", url, "--name", "office", "--token-file", "-");
    return branch;
  }

  /** Starts a server on the office's port, which another build on this machine may have a while. */
  static <T> T listening(Callable<T> server) {
    return Awaitility.await()
        .atMost(Duration.ofMinutes(2))
        .pollDelay(Duration.ZERO)
        .pollInSameThread()
        .ignoreExceptions()
        .until(server, started -> true);
  }

  private static TestSite site(Path folder, Engine engine, String name) {
    TestDb database = restore(engine, engine.name().toLowerCase(Locale.ROOT) + "/" + name + ".sql");
    TestSite site = new TestSite(folder.resolve(name), database);
    site.ok("database", "add", "default", database.url());
    return site;
  }
}
