package rds.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import rds.site.tasks.Document;
import rds.testing.Engine;
import rds.testing.LoggingServers;
import rds.testing.TestDb;
import rds.testing.TestSite;
import rds.testing.Visitor;

/** Runs examples/live on three sites. */
@Timeout(120)
class LiveExampleTest {
  private static final Path EXAMPLE = Path.of("examples/live");
  private static final String STOCK = "SELECT sku || '=' || units FROM stock ORDER BY sku";

  @Test
  void aChangePassesFromSiteToSite(@TempDir Path folder) throws IOException {
    try (TestSite depot = new TestSite(folder.resolve("depot"));
        TestSite region = new TestSite(folder.resolve("region"));
        TestSite shop = new TestSite(folder.resolve("shop"))) {
      for (TestSite site : List.of(depot, region, shop)) {
        site.db().execute(Files.readString(EXAMPLE.resolve("stock.sql")));
      }
      depot.db().update("INSERT INTO stock VALUES ('bolt', 10), ('nut', 20)");
      assertThat(depot.ok("track", "stock")).contains("<Key>sku</Key>");
      assertThat(depot.ok("track")).containsPattern("stock +sku +triggers +in place");
      Visitor admin = Visitor.admin(region.serve(), "ada");
      assertThat(admin.submit("databases/track", "database", "default", "table", "stock"))
          .contains("Tracking stock", "Untrack");
      connect(depot.serve(), region);
      connect(region, shop);
      shop.serve();
      arrives(shop, "bolt=10", "nut=20");
      List<String> compared = shop.column("SELECT compared FROM rds_positions");

      depot.db().update("UPDATE stock SET units = 9 WHERE sku = 'bolt'");
      arrives(shop, "bolt=9", "nut=20");
      depot.db().update("UPDATE stock SET sku = 'washer' WHERE sku = 'nut'");
      arrives(shop, "bolt=9", "washer=20");
      assertThat(shop.column("SELECT compared FROM rds_positions")).isEqualTo(compared);
      long id = region.site().documents().named(Document.Kind.REQUEST, "Stock").id();
      assertThat(admin.page("requests/" + id)).contains("It runs live:");

      shop.ok("task", "disable", "Stock");
      depot.db().update("UPDATE stock SET units = 8 WHERE sku = 'bolt'");
      arrives(region, "bolt=8", "washer=20");
      await().during(Duration.ofMillis(500)).until(() -> shop.column(STOCK).contains("bolt=9"));
      shop.ok("task", "enable", "Stock");
      arrives(shop, "bolt=8", "washer=20");

      assertThat(admin.submit("databases/untrack", "database", "default", "table", "stock"))
          .contains("No longer tracking stock");
      assertThat(region.rds("untrack", "stock").status()).isEqualTo(2);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"triggers", "log"})
  void remembersAKeyWhoseNamesHoldCommas(String by, @TempDir Path folder) {
    TestDb db =
        LoggingServers.fresh(Engine.POSTGRES)
            .sql("CREATE TABLE t (\"a\\\" INT, \",b,c\" INT, PRIMARY KEY (\"a\\\", \",b,c\"))");
    try (TestSite site = new TestSite(folder)) {
      site.ok("track", "t", "--by", by, "--db", db.url());
      assertThat(site.ok("track", "--db", db.url())).contains("a\\,,b,c", by, "in place");
    }
  }

  private static void connect(TestSite from, TestSite to) throws IOException {
    String token = from.ok("account", "add", "next");
    from.response("Stock", Files.readString(EXAMPLE.resolve("serve.xml")), "next");
    to.okPiped(token, "remote", "add", from.url(""), "--name", "upstream", "--token-file", "-");
    to.request("Stock", Files.readString(EXAMPLE.resolve("follow.xml")), "--live");
  }

  /** Far sooner than the minute after which a live task would run anyway. */
  private static void arrives(TestSite site, String... rows) {
    await()
        .atMost(Duration.ofSeconds(20))
        .untilAsserted(() -> assertThat(site.column(STOCK)).containsExactly(rows));
  }
}
