package rds.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import rds.Failure;
import rds.testing.Engine;
import rds.testing.Servers;
import rds.testing.TestDb;

class AddressTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jdbc:postgresql://db/shop?password=secret&currentSchema=north | jdbc:postgresql://db/shop currentSchema=north
          jdbc:postgresql://db:5432/shop?user=me@corp&password=se@cret  | jdbc:postgresql://db:5432/shop
          jdbc:postgresql://[::1]:5432,b:1/shop&password=secret         | jdbc:postgresql://[::1]:5432,b:1/shop&
          jdbc:sqlserver://db;databaseName=shop;password=secret         | jdbc:sqlserver://db databaseName=shop
          jdbc:sqlserver://db\\one;user=me@corp;password={se;cret}      | jdbc:sqlserver://db\\one
          jdbc:mysql://me:secret@db/shop                                | jdbc:mysql://db/shop
          jdbc:mysql://me:se?c;r/e@t@db:3306/shop?useSSL=false          | jdbc:mysql://db:3306/shop
          jdbc:mysql://address=(host=db)(password=se@cret)/shop         | jdbc:mysql://address=(host=db)(
          jdbc:oracle:thin:scott/se?cret@//db:1521/shop                 | jdbc:oracle:thin://db:1521/shop
          jdbc:db2://db:50000/shop:password=se@cret;                    | jdbc:db2://db:50000/shop:
          jdbc:teradata://db/USER=me,PASSWORD=secret                    | jdbc:teradata://db/USER=me,
          jdbc:sqlite:/data/me@corp/shop.db                             | jdbc:sqlite:/data/me@corp/shop.db
          """)
  void showsWhichDatabaseItIsAndNoSecret(String url, String shown) {
    assertThat(new Address(url, null, "secret")).hasToString(shown);
  }

  @Test
  void aLoginInTheUrlMayHoldAnySign() {
    Random random = new Random(1);
    String signs = "a1@:/?;&=,#()[]+ ";
    for (int i = 0; i < 2000; i++) {
      String password =
          random
              .ints(5, 0, signs.length())
              .mapToObj(at -> signs.substring(at, at + 1))
              .collect(Collectors.joining("", "Qq", "Zz"));
      Address address = new Address("jdbc:mysql://app:" + password + "@db:3306/shop", null, null);
      assertThat(address.withLoginApart())
          .as(password)
          .isEqualTo(new Address("jdbc:mysql://db:3306/shop", "app", password));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:mysql://app:SEKRET@HOST/shop",
        "jdbc:mysql://app:SEK%52ET@HOST:x/shop",
        "jdbc:mariadb://HOST;password=SEKRET",
        "jdbc:mariadb:HOST/shop?password=SEKRET",
        "jdbc:mariadb://address=(host=127.0.0.1)(password=SEKRET)(port=x)/shop",
        "jdbc:mariadb://HOST/shop?connectTimeout=1;password=SEKRET",
        "jdbc:postgresql://app:SEKRET/SEKRET@HOST/shop",
        "jdbc:postgresql://HOST/shop/more?password=SEKRET",
        "jdbc:postgresql://HOST/shop?password=SEKRET%zz",
        "jdbc:sqlite:/no/such/folder/shop.db?password=SEKRET",
        "jdbc:sqlite:file:/no/such/folder/shop.db?key=SEKRET",
        "jdbc:h2:tcp://app:SEKRET@HOST/shop",
        "jdbc:h2:mem:shop;PASSWORD=SEKRET;NONSENSE",
        "jdbc:nothing://app:SEKRET@HOST/shop"
      })
  void aFailedConnectionQuotesNoPassword(String url) {
    assertHidden(url.replace("HOST", "127.0.0.1:" + Servers.freePort()));
  }

  @Test
  void norDoesAServerThatTakesItForPartOfAName() {
    for (Engine engine : new Engine[] {Engine.POSTGRES, Engine.MARIADB}) {
      String url = engine.fresh().url();
      assertHidden(url + ";password=SEKRET");
      assertHidden(url.replace("?", "&password=" + "SEKRET".repeat(20) + "?"));
    }
  }

  @Test
  void aLoginInTheUrlLogsIn() {
    TestDb db = Engine.MARIADB.fresh();
    db.sql(
        "CREATE USER inurl@localhost IDENTIFIED BY 'p@ss/w+rd'",
        "GRANT SELECT ON * TO inurl@localhost");
    String url =
        db.url().replace("mariadb://", "mysql://inurl:p%40ss/w+rd@").replace("?user=root", "");
    try (Session session = new TestDb(db.engine(), url).database().session()) {
      assertThat(session.count("SELECT current_user() LIKE 'inurl@%'")).isOne();
    }
  }

  private static void assertHidden(String url) {
    Throwable failure = catchThrowable(() -> new TestDb(Engine.H2, url).database().session());
    StringWriter trace = new StringWriter();
    assertThat(failure).isInstanceOf(Failure.class);
    failure.printStackTrace(new PrintWriter(trace));
    assertThat(trace.toString()).doesNotContain("SEK");
  }
}
