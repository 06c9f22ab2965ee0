package rds.journal;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import rds.testing.EngineSuite;
import rds.testing.TestDb;
import rds.testing.TestSite;
import rds.testing.TestSite.Result;

/** A site that runs tasks into the link's target by command, on every engine. */
abstract class JournalSuite extends EngineSuite {
  @TempDir Path home;
  TestSite site;

  @BeforeEach
  void openSite() {
    site = new TestSite(home);
  }

  /** Gives the run's number. */
  String run(String steps) {
    return id(command(steps, "--json"));
  }

  Result command(String steps, String... options) {
    return site.piped(
        "<Task>" + steps + "</Task>",
        Stream.concat(Stream.of("run", "-", "--db", link.target.url()), Stream.of(options))
            .toArray(String[]::new));
  }

  static String id(Result result) {
    assertThat(result.status()).as(result.toString()).isIn(0, 3);
    return result.json().get("run").toString();
  }

  List<String> dump(String... tables) {
    return dump(link.target, tables);
  }

  static List<String> dump(TestDb database, String... tables) {
    return Stream.of(tables)
        .flatMap(
            table -> database.rows("SELECT * FROM " + table).stream().map(row -> table + " " + row))
        .sorted()
        .toList();
  }
}
