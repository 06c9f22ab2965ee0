package rds.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import rds.database.Catalog;
import rds.database.Session;
import rds.testing.Engine;
import rds.testing.TestSite;
import rds.web.Server;

/** Change logs, triggers, positions, an outbox and receipts of the first release go on working. */
class OwnTablesUpgradeTest {
  private static final String STOCK = "SELECT sku, amount FROM stock ORDER BY sku";
  private static final String IDS = "SELECT step, task FROM rds_positions";

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB", "SQLITE"})
  @SuppressWarnings("try") // The server only listens.
  void bothSitesGoOn(Engine engine) {
    try (TestSite office = Released.office(folder, engine);
        TestSite branch =
            Released.branch(folder, engine, office.ok("account", "rotate", "branch"))) {
      office.database().sql("UPDATE stock SET amount = 40 WHERE sku = 'drill'");
      assertThat(office.ok("track")).contains("stock");
      try (Server server =
          Released.listening(
              () -> new Server(office.site(), "127.0.0.1", Released.OFFICE.getPort()))) {
        followsChanges(office, branch);
        settlesTheRowWhoseAnswerWasLost(office, branch);
      }
      office.ok("untrack", "stock");
      office.database().sql("INSERT INTO stock VALUES ('hammer', 8)");
      assertThat(office.site().databases().tables("default"))
          .noneMatch(table -> table.matches("rds_(log|tracked|batches).*"));
    }
  }

  private static void followsChanges(TestSite office, TestSite branch) {
    List<String> ids = branch.database().rows(IDS);
    // While the office renews its triggers, it gives no position.
    Awaitility.await()
        .pollDelay(Duration.ZERO)
        .until(
            () -> {
              branch.ok("run", Released.task("branch-stock"));
              return !branch.database().rows(IDS).isEmpty();
            });
    assertThat(branch.database().rows(STOCK))
        .containsExactly("anvil|10", "bolt|20", "drill|40", "file|6");
    // The task's hash is the same, though this release adds that of the table's incarnation.
    try (Session session = branch.database().database().session()) {
      Catalog.Name stock = Catalog.Name.of(session.table("stock").orElseThrow());
      int added = session.catalog().incarnation(stock).hashCode();
      assertThat(
              branch
                  .database()
                  .rows("SELECT step, task - (%d) FROM rds_positions".formatted(added)))
          .hasSize(1)
          .isEqualTo(ids);
    }

    // The office renews its triggers as it starts, which may cost one more comparison.
    Awaitility.await()
        .pollDelay(Duration.ZERO)
        .untilAsserted(
            () -> {
              office.database().sql("UPDATE stock SET amount = amount + 1 WHERE sku = 'anvil'");
              TestSite.Result run = branch.rds("run", Released.task("branch-stock"), "--json");
              assertThat(run.json().at("/steps/0/received").asInt()).as(run.toString()).isOne();
            });
    assertThat(branch.database().rows(STOCK)).isEqualTo(office.database().rows(STOCK));
  }

  private static void settlesTheRowWhoseAnswerWasLost(TestSite office, TestSite branch) {
    branch.database().sql("INSERT INTO people (name) VALUES ('Dee')");
    branch.ok("run", Released.task("branch-people"));
    assertThat(office.database().rows("SELECT id, name FROM people ORDER BY id"))
        .containsExactly("1|Ada", "2|Ben", "3|Cy", "4|Dee")
        .isEqualTo(branch.database().rows("SELECT office_id, name FROM people ORDER BY office_id"));
    assertThat(branch.database().rows("SELECT receipt FROM rds_outbox")).isEmpty();
  }
}
