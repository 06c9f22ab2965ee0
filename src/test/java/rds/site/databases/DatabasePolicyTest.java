package rds.site.databases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rds.database.Address;

class DatabasePolicyTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          db        | jdbc:postgresql://db/shop                 | true
          db        | jdbc:mysql://localhost.example.org/shop   | true
          db        | jdbc:h2:tcp://db/localhost                | true
          db        | jdbc:oracle:thin:@db:1521/shop            | true
          db        | jdbc:postgresql://localhost/shop          | false
          db        | jdbc:postgresql:shop                      | false
          db        | jdbc:postgresql://[::1]:5432/shop         | false
          db        | jdbc:mysql://me:secret@127.0.0.1/shop     | false
          db        | jdbc:sqlserver://localhost;database=shop  | false
          127.0.0.1 | jdbc:postgresql://localhost/shop          | true
          127.0.0.1 | jdbc:sqlite:/data/shop.db                 | false
          127.0.0.1 | jdbc:h2:file:/data/shop                   | false
          127.0.0.1 | jdbc:hsqldb:mem:shop                      | false
          """)
  void aClusterUsesOnlyDatabasesThatAreTheSameFromEveryNode(
      String storeHost, String url, boolean allowed) {
    DatabasePolicy nodes =
        new DatabasePolicy.Nodes(
            new Address("jdbc:postgresql://" + storeHost + "/rds", null, null));
    Throwable refusal = catchThrowable(() -> nodes.check(new Address(url, null, null)));
    assertThat(refusal == null).isEqualTo(allowed);
  }
}
