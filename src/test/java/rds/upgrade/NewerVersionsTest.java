package rds.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import rds.testing.Engine;
import rds.testing.TestDb;
import rds.testing.TestSite;

/** What a newer RDS has stored is refused in plain words, and left as it is. */
class NewerVersionsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"version=999", "version=1\nstore=999"})
  void aBackup(String manifest) throws IOException {
    Path backup = Files.copy(Released.file("home/backup.zip"), folder.resolve("backup.zip"));
    try (FileSystem zip = FileSystems.newFileSystem(backup)) {
      Files.writeString(zip.getPath("backup.properties"), manifest);
    }
    assertRefused(new TestSite(folder.resolve("home")).rds("restore", backup.toString()));
    assertThat(folder.resolve("home")).doesNotExist();
  }

  @Test
  void aSecretAndAStore() {
    TestSite site = new TestSite(folder);
    site.okPiped("token", "remote", "add", "https://hq.invalid/", "--token-file", "-");
    TestDb store = new TestDb(Engine.SQLITE, "jdbc:sqlite:" + folder.resolve("store.sqlite"));
    store.sql("UPDATE remotes SET sealed_secret = 'v2:' || sealed_secret");
    assertRefused(site.rds("remote", "list"));
    store.sql("PRAGMA user_version = 999");
    assertRefused(site.rds("task", "list"));
  }

  @Test
  void aTableInTheUsersDatabase() {
    TestDb copy = Released.restore(Engine.SQLITE, "sqlite/branch.sql");
    copy.sql("ALTER TABLE rds_commits ADD rds_v999 SMALLINT");
    String export = Released.file("export.xml.zst").toString();
    assertRefused(
        new TestSite(folder)
            .rds("run", Released.task("branch-prices"), "--from", export, "--db", copy.url()));
    assertThat(copy.rows("SELECT * FROM prices")).isEmpty();
  }

  private static void assertRefused(TestSite.Result result) {
    assertThat(result.status()).isNotZero();
    assertThat(result.err()).contains("a newer RDS", "Upgrade this one.");
  }
}
