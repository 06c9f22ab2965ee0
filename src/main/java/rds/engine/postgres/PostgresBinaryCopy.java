package rds.engine.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.core.Oid;
import org.postgresql.jdbc.PgResultSet;
import rds.database.Batch;
import rds.database.schema.TableColumn;
import rds.engine.postgres.PostgresBinaryValues.Encoder;
import rds.value.Row;

/** Loads a batch by COPY in its binary format, which takes the server a quarter less time. */
final class PostgresBinaryCopy {
  /** A smaller batch does not pay for asking the columns' types. */
  private static final int FEWEST_BYTES = 1 << 16;

  /** A row is gathered whole, so long ones go as text, which is sent in pieces. */
  private static final int MOST_BYTES = 1 << 22;

  private static final int SEND = 1 << 16;
  private static final byte[] HEADER = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(ISO_8859_1);

  private final Batch batch;
  private final Row values;
  private final Encoder[] encoders;
  private ByteBuffer out = ByteBuffer.allocate(2 * SEND).put(HEADER);

  private PostgresBinaryCopy(Batch batch, Encoder[] encoders) {
    this.batch = batch;
    this.values = batch.values();
    this.encoders = encoders;
  }

  /** Loads the rows up to the first with an unusual value, and gives those that are left. */
  static Batch load(Connection connection, Batch batch) throws SQLException {
    if (batch.bytes() < FEWEST_BYTES || batch.bytes() > MOST_BYTES) {
      return batch;
    }
    String columns = batch.columns().stream().map(TableColumn::sql).collect(joining(", "));
    Optional<Encoder[]> encoders = encoders(connection, columns, batch);
    return encoders.isEmpty()
        ? batch
        : new PostgresBinaryCopy(batch, encoders.get()).send(connection, columns);
  }

  /**
   * The server cannot tell binary values of one length apart, so the types must be the table's of
   * this moment. The query's lock keeps them so.
   */
  private static Optional<Encoder[]> encoders(Connection connection, String columns, Batch batch)
      throws SQLException {
    try (Statement statement = connection.createStatement()) {
      PgResultSet none =
          statement
              .executeQuery("SELECT %s FROM %s LIMIT 0".formatted(columns, batch.table()))
              .unwrap(PgResultSet.class);
      Encoder[] encoders = new Encoder[batch.columns().size()];
      for (int i = 0; i < encoders.length; i++) {
        int oid = none.getColumnOID(i + 1);
        Encoder encoder = PostgresBinaryValues.of(oid);
        if (encoder == null || (oid == Oid.BYTEA) != batch.columns().get(i).type().isBinary()) {
          return Optional.empty();
        }
        encoders[i] = encoder;
      }
      return Optional.of(encoders);
    }
  }

  private Batch send(Connection connection, String columns) throws SQLException {
    int row = batch.from();
    if (!add(row++)) {
      return batch;
    }
    CopyIn copy =
        connection
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyIn("COPY %s (%s) FROM STDIN (FORMAT binary)".formatted(batch.table(), columns));
    try {
      for (; row < batch.to() && add(row); row++) {
        if (out.position() >= SEND) {
          copy.writeToCopy(out.array(), 0, out.position());
          out.clear();
        }
      }
      out.putShort((short) -1);
      copy.writeToCopy(out.array(), 0, out.position());
      copy.endCopy();
      return batch.slice(row, batch.to());
    } finally {
      if (copy.isActive()) {
        copy.cancelCopy();
      }
    }
  }

  /** False, with nothing added, if one of the row's values is unusual. */
  private boolean add(int row) {
    int first = row * batch.width();
    int most = values.to(first + encoders.length - 1) - values.from(first) + 20 * encoders.length;
    if (out.remaining() < most + 2 * Short.BYTES) {
      out = ByteBuffer.allocate(out.position() + most + SEND).put(out.flip());
    }
    int start = out.position();
    out.putShort((short) encoders.length);
    for (int i = 0; i < encoders.length; i++) {
      int index = first + i;
      int at = out.putInt(-1).position();
      if (values.hasValue(index)) {
        if (!encoders[i].write(values.bytes(), values.from(index), values.to(index), out)) {
          out.position(start);
          return false;
        }
        out.putInt(at - Integer.BYTES, out.position() - at);
      }
    }
    return true;
  }
}
