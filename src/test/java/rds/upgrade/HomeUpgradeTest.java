package rds.upgrade;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rds.database.Address;
import rds.remote.Credential;
import rds.remote.Remote;
import rds.site.databases.SiteDatabases;
import rds.testing.Engine;
import rds.testing.TestDb;
import rds.testing.TestSite;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A home, a backup, a cluster's store and an export of the first release open whole. */
class HomeUpgradeTest {
  private static final String TABLE =
      "CREATE TABLE prices (sku VARCHAR(10) PRIMARY KEY, price DECIMAL(8,2), since DATE, note VARCHAR(40))";
  private static final String PRICES =
      "SELECT sku, CAST(price * 100 AS INTEGER), since, note FROM prices ORDER BY sku";
  private static final List<String> AFTER_RUN_1 =
      List.of(
          "anvil|12050|2026-01-02|Grüße <&>",
          "nail1|100|NULL|NULL",
          "nail2|200|NULL|NULL",
          "rope|300|NULL|");
  private static final List<String> AFTER_RUN_2 =
      List.of(
          "anvil|12050|2026-01-02|Grüße <&>",
          "nail2|200|NULL|NULL",
          "rope|425|NULL|",
          "saw|1500|2026-03-04|NULL");

  @TempDir Path folder;

  @Test
  void aHome() throws IOException {
    try (TestSite site = unzipHome()) {
      hasAllThatWasStored(site, "home");
      undoesAndReplays(site);
      servesItsCallers(site, "home");
    }
  }

  @Test
  void aBackupInAnotherFolder() {
    try (TestSite site = new TestSite(folder)) {
      site.ok("restore", Released.file("home/backup.zip").toString());
      hasAllThatWasStored(site, "home");
      undoesAndReplays(site, "--db", site.database().url());
    }
  }

  @Test
  void aClustersStore() throws IOException {
    TestDb database = Released.restore(Engine.POSTGRES, "cluster/store.sql");
    for (String name : List.of("secret.key", "cluster.properties")) {
      Files.copy(Released.file("cluster/" + name), folder.resolve(name));
    }
    try (TestSite site = new TestSite(folder, database)) {
      site.ok("cluster", "join", database.url());
      site.ok("database", "add", "default", database.url());
      hasAllThatWasStored(site, "cluster");
      undoesAndReplays(site, "--db", database.url());
      servesItsCallers(site, "cluster");
    }
  }

  @Test
  void anExport() {
    TestDb copy = Engine.SQLITE.fresh().sql(TABLE);
    String export = Released.file("export.xml.zst").toString();
    new TestSite(folder)
        .ok("run", Released.task("branch-prices"), "--from", export, "--db", copy.url());
    assertThat(copy.rows(PRICES))
        .hasSize(36)
        .isEqualTo(Released.restore(Engine.SQLITE, "sqlite/office.sql").rows(PRICES));
  }

  private static void hasAllThatWasStored(TestSite site, String release) {
    JsonNode then = JsonMapper.shared().readTree(Released.text(release + "/runs.json")).get("runs");
    JsonNode now = site.rds("runs", "--json").json().get("runs");
    assertThat(now).hasSize(4);
    for (int i = 0; i < then.size(); i++) {
      assertThat(now.get(i).properties()).containsAll(then.get(i).properties());
    }
    assertThat(site.ok("runs", "2")).contains("rope", "4.25", "saw", "nail1");
    assertThat(site.ok("task", "show", "Nightly"))
        .isEqualTo(Released.text("tasks/branch-stock.xml").strip());
    assertThat(site.rds("status").out())
        .contains("disabled", "at 02:30 on Monday to Friday (Europe/Oslo)", "failing");
    assertThat(site.ok("setting", "list")).contains("9999d");
    assertThat(site.site().remotes().all())
        .extracting(Remote::credential)
        .containsExactly(
            new Credential.Bearer("office-token"), new Credential.Basic("reader", "feed-password"));
    assertThat(site.site().databases().list())
        .extracting(SiteDatabases.Entry::address)
        .contains(new Address("jdbc:postgresql://db.invalid/shop", "app", "shop-password"));
  }

  private static void undoesAndReplays(TestSite site, String... where) {
    TestDb database = site.database();
    site.ok(Stream.concat(Stream.of("undo", "3"), Stream.of(where)).toArray(String[]::new));
    assertThat(database.rows(PRICES)).isEqualTo(AFTER_RUN_2);
    site.ok(Stream.concat(Stream.of("undo", "2"), Stream.of(where)).toArray(String[]::new));
    assertThat(database.rows(PRICES)).isEqualTo(AFTER_RUN_1);

    TestDb restored = database.engine().fresh().sql(TABLE);
    site.ok(
        "replay",
        "--since",
        "1",
        "--skip",
        "3",
        "--skip",
        "5",
        "--skip",
        "6",
        "--db",
        restored.url());
    assertThat(restored.rows(PRICES)).isEqualTo(AFTER_RUN_2);
  }

  private static void servesItsCallers(TestSite site, String release) {
    // A serving site visits each database, and this one has no server.
    site.ok("database", "remove", "shop");
    String token = Released.text(release + "/token.txt").strip();
    assertThat(site.serve().get("/RDSResponder?task=Catalogue", TestSite.bearer(token)).body())
        .contains("<sku>anvil</sku>", "<End rows=\"4\"");
  }

  private TestSite unzipHome() throws IOException {
    try (ZipFile zip = new ZipFile(Released.file("home/home.zip").toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        Path file = folder.resolve(entry.getName());
        Files.createDirectories(file.getParent());
        String bytes = new String(zip.getInputStream(entry).readAllBytes(), ISO_8859_1);
        Files.writeString(file, bytes.replace("HOME_FOLDER", folder.toString()), ISO_8859_1);
      }
    }
    return new TestSite(folder);
  }
}
