import static java.util.stream.Collectors.joining;

import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/**
 * Copies the table people with Debezium's embedded engine, tuned for speed: it polls each
 * millisecond, serializes nothing, and upserts in batches. It commits where the source did.
 * Arguments: the port of the server that has the database office, and the copy's URL.
 */
public final class DebeziumCopy {
  private static final List<String> COLUMNS =
      List.of("id name email phone city active visits balance updated_at notes".split(" "));

  public static void main(String[] args) throws SQLException {
    Connection copy =
        DriverManager.getConnection(args[1] + "&reWriteBatchedInserts=true&stringtype=unspecified");
    copy.setAutoCommit(false);
    PreparedStatement upsert =
        copy.prepareStatement(
            "INSERT INTO people (%s) VALUES (%s) ON CONFLICT (id) DO UPDATE SET %s"
                .formatted(
                    String.join(", ", COLUMNS),
                    COLUMNS.stream().map(any -> "?").collect(joining(", ")),
                    COLUMNS.stream()
                        .skip(1)
                        .map(c -> c + " = excluded." + c)
                        .collect(joining(", "))));
    DebeziumEngine.create(Connect.class)
        .using(settings(args[0]))
        .using((ok, message, error) -> System.out.println(message + " " + error))
        .notifying(
            (events, committer) -> {
              store(events, upsert);
              committer.markProcessed(events.get(events.size() - 1));
              committer.markBatchFinished();
            })
        .build()
        .run();
  }

  private static void store(
      List<ChangeEvent<SourceRecord, SourceRecord>> events, PreparedStatement upsert) {
    try {
      for (ChangeEvent<SourceRecord, SourceRecord> event : events) {
        Struct value = (Struct) event.value().value();
        if (value.schema().field("after") != null) {
          for (int i = 0; i < COLUMNS.size(); i++) {
            upsert.setObject(i + 1, value.getStruct("after").get(COLUMNS.get(i)));
          }
          upsert.addBatch();
        } else if (value.getString("status").equals("END")) {
          upsert.executeBatch();
          upsert.getConnection().commit();
        }
      }
      upsert.executeBatch();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Properties settings(String port) {
    Properties settings = new Properties();
    """
    name=people
    topic.prefix=office
    connector.class=io.debezium.connector.postgresql.PostgresConnector
    offset.storage=org.apache.kafka.connect.storage.FileOffsetBackingStore
    offset.storage.file.filename=offsets
    database.hostname=127.0.0.1
    database.port=%s
    database.user=postgres
    database.dbname=office
    plugin.name=pgoutput
    snapshot.mode=no_data
    provide.transaction.metadata=true
    time.precision.mode=isostring
    poll.interval.ms=1
    """
        .formatted(port)
        .lines()
        .map(line -> line.split("=", 2))
        .forEach(pair -> settings.setProperty(pair[0], pair[1]));
    return settings;
  }
}
