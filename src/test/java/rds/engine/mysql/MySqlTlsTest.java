package rds.engine.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import rds.database.Session;
import rds.testing.Engine;
import rds.testing.TestDb;

/** MySQL makes itself a certificate that nobody has signed. */
class MySqlTlsTest {
  @ParameterizedTest
  @CsvSource({
    "'', true",
    "&sslMode=PREFERRED, true",
    "&sslmode=required, true",
    "&sslMode=DISABLED, false",
    "&sslMode=disable, false",
    "&useSSL=true, true",
    "&useSSL=true&requireSSL=true&verifyServerCertificate=false, true",
    "&useSSL=false, false",
    "&useSSL=false&sslMode=REQUIRED, true"
  })
  void encryptsAsMySqlsClientsDo(String settings, boolean encrypted) {
    assertThat(isEncrypted(withPassword() + settings)).isEqualTo(encrypted);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "&sslMode=VERIFY_CA",
        "&sslMode=VERIFY_IDENTITY",
        "&useSSL=true&verifyServerCertificate=true"
      })
  void checksTheCertificateIfAsked(String settings) {
    String url = withPassword() + settings;
    assertThatThrownBy(() -> isEncrypted(url)).hasMessageContaining("certificate");
  }

  @Test
  void doesWithoutWhereTheServerOffersNoneUnlessItIsRequired() {
    TestDb db = Engine.MARIADB.fresh();
    assumeThat(db.rows("SHOW VARIABLES LIKE 'have_ssl'")).containsExactly("have_ssl|DISABLED");
    assertThat(isEncrypted(db.url() + "&sslMode=PREFERRED")).isFalse();
    assertThatThrownBy(() -> isEncrypted(db.url() + "&sslMode=REQUIRED"))
        .hasMessageContaining("ssl not enabled");
  }

  /** Each change of password empties the server's cache, so the login takes the long way. */
  private static String withPassword() {
    TestDb db =
        Engine.freshMySql()
            .sql(
                "CREATE USER IF NOT EXISTS tls",
                "ALTER USER tls IDENTIFIED BY 'word'",
                "GRANT SELECT ON * TO tls");
    return db.url().replace("jdbc:mariadb:", "jdbc:mysql:").replace("=root", "=tls&password=word");
  }

  private static boolean isEncrypted(String url) {
    try (Session session = new TestDb(Engine.MARIADB, url).database().session()) {
      return session
          .jdbc()
          .queryForObject("SHOW STATUS LIKE 'Ssl_cipher'", (row, n) -> !row.getString(2).isEmpty());
    }
  }
}
