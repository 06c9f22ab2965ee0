package rds.engine.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyOut;
import rds.database.Batch;
import rds.database.Query;
import rds.database.ResultColumn;
import rds.database.RowTransfer;
import rds.database.TypeMap;
import rds.value.ByteSearch;
import rds.value.Row;
import rds.value.StoredForm;
import rds.value.ValueType;
import rds.value.ValueType.Kind;

/** Moves rows by COPY: in its text format, unless {@link PostgresBinaryCopy} takes them. */
final class PostgresCopy extends RowTransfer {
  private static final int SEND = 1 << 16;
  private static final String ESCAPED = "\b\f\n\r\t\u000B\\";
  private static final String LETTERS = "bfnrtv\\";

  /**
   * Names a query's columns by position. Those after the last that is read keep their own names.
   */
  private static final String POSITION = "rds_column_";

  PostgresCopy(TypeMap types) {
    super(types, 0);
  }

  @Override
  public void scan(
      Connection connection, Query query, List<ResultColumn> picks, Consumer<Row> consumer)
      throws SQLException {
    // Money prints in the server's locale; as numeric it does not, and numeric is unchanged.
    String list =
        picks.stream()
            .map(
                pick ->
                    POSITION
                        + pick.index()
                        + (pick.type().kind() == Kind.DECIMAL ? "::numeric" : ""))
            .collect(joining(", "));
    int width = 1 + picks.stream().mapToInt(ResultColumn::index).max().orElse(0);
    String names = IntStream.range(0, width).mapToObj(i -> POSITION + i).collect(joining(", "));
    String select =
        "SELECT %s FROM (%s\n) q(%s) LIMIT %s"
            .formatted(list, query.sql(), names, query.maxRows() > 0 ? query.maxRows() : "ALL");
    List<ValueType> types = picks.stream().map(ResultColumn::type).toList();
    if (query.parameters().isEmpty()) {
      copyOut(connection.unwrap(PGConnection.class), select, types, consumer);
    } else {
      // COPY takes no parameters, and a caller's values are never spliced into SQL.
      super.scan(
          connection, new Query(select, query.parameters()), ResultColumn.first(types), consumer);
    }
  }

  private static void copyOut(
      PGConnection connection, String select, List<ValueType> types, Consumer<Row> consumer)
      throws SQLException {
    StoredForm[] spellings =
        types.stream()
            .map(type -> type.isBinary() ? null : new StoredForm(type))
            .toArray(StoredForm[]::new);
    CopyOut copy = connection.getCopyAPI().copyOut("COPY (" + select + ") TO STDOUT");
    Row row = new Row();
    try {
      for (byte[] line = copy.readFromCopy(); line != null; line = copy.readFromCopy()) {
        split(line, spellings, row);
        consumer.accept(row);
      }
    } catch (RuntimeException | Error e) {
      abandon(connection, copy);
      throw e;
    }
  }

  /** The connection is locked until the rows in flight have been read. */
  private static void abandon(PGConnection connection, CopyOut copy) {
    try {
      connection.cancelQuery();
      while (copy.isActive()) {
        copy.readFromCopy();
      }
    } catch (SQLException e) {
      // This is the server confirming the cancel.
    }
  }

  private static void split(byte[] line, @Nullable StoredForm[] spellings, Row row) {
    row.clear();
    int at = 0;
    for (StoredForm spelling : spellings) {
      int from = at;
      at = special(line, at, line.length);
      if (at == from && line[at] == '\\' && line[at + 1] == 'N') {
        row.addNull();
        at += 3;
        continue;
      }
      int to = at;
      while (line[at] != '\t' && line[at] != '\n') {
        byte b = line[at++];
        line[to++] = b == '\\' ? (byte) ESCAPED.charAt(LETTERS.indexOf(line[at++])) : b;
        int plain = special(line, at, line.length) - at;
        System.arraycopy(line, at, line, to, plain);
        at += plain;
        to += plain;
      }
      at++;
      if (spelling == null) {
        TypeMap.addBase64(unhex(line, from + 2, to), row);
      } else {
        spelling.add(line, from, to, row);
      }
    }
  }

  /** The server's digits need no checking, which is most of the work of {@code HexFormat}. */
  private static byte[] unhex(byte[] digits, int from, int to) {
    byte[] bytes = new byte[(to - from) / 2];
    for (int i = 0; i < bytes.length; i++) {
      int high = digits[from + 2 * i];
      int low = digits[from + 2 * i + 1];
      bytes[i] = (byte) (((high & 15) + 9 * (high >> 6)) << 4 | ((low & 15) + 9 * (low >> 6)));
    }
    return bytes;
  }

  /** The first backslash, or control character up to a carriage return; else {@code to}. */
  private static int special(byte[] text, int from, int to) {
    return ByteSearch.find(text, from, to, '\r' + 1, '\\', '\\');
  }

  @Override
  public boolean batchesKeys() {
    return true;
  }

  @Override
  public void load(Connection connection, Batch batch) throws SQLException {
    Batch rest = PostgresBinaryCopy.load(connection, batch);
    if (rest.from() < rest.to()) {
      loadText(connection, rest);
    }
  }

  private static void loadText(Connection connection, Batch batch) throws SQLException {
    CopyIn copy =
        connection
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyIn("COPY " + batch.table() + list(batch.columns()) + " FROM STDIN");
    try {
      Lines lines = new Lines(copy, batch);
      for (int row = batch.from(); row < batch.to(); row++) {
        lines.add(row * batch.width());
      }
      lines.send();
      copy.endCopy();
    } finally {
      if (copy.isActive()) {
        copy.cancelCopy();
      }
    }
  }

  /** Sends lines in pieces, so that the server works while the next are written. */
  private static final class Lines {
    private static final byte[] NULL = {'\\', 'N'};
    private static final byte[] HEX = {'\\', 'x'};
    private static final byte[] DIGITS = "0123456789abcdef".getBytes(ISO_8859_1);

    private final CopyIn copy;
    private final Row values;
    private final boolean[] binary;
    private final byte[] out = new byte[2 * SEND + 8];
    private int used;

    Lines(CopyIn copy, Batch batch) {
      this.copy = copy;
      this.values = batch.values();
      this.binary = new boolean[batch.columns().size()];
      for (int i = 0; i < binary.length; i++) {
        binary[i] = batch.columns().get(i).type().isBinary();
      }
    }

    void add(int first) throws SQLException {
      for (int i = 0; i < binary.length; i++) {
        int index = first + i;
        if (!values.hasValue(index)) {
          out[used++] = NULL[0];
          out[used++] = NULL[1];
        } else if (binary[i]) {
          hex(
              Base64.getDecoder()
                  .decode(
                      Arrays.copyOfRange(values.bytes(), values.from(index), values.to(index))));
        } else {
          text(values.bytes(), values.from(index), values.to(index));
        }
        out[used++] = (byte) (i == binary.length - 1 ? '\n' : '\t');
        if (used >= SEND) {
          send();
        }
      }
    }

    private void hex(byte[] bytes) throws SQLException {
      text(HEX, 0, HEX.length);

      for (int at = 0; at < bytes.length; ) {
        if (used >= SEND) {
          send();
        }
        int to = used;
        for (int end = Math.min(bytes.length, at + SEND / 2); at < end; at++) {
          out[to++] = DIGITS[bytes[at] >> 4 & 15];
          out[to++] = DIGITS[bytes[at] & 15];
        }
        used = to;
      }
    }

    private void text(byte[] text, int from, int to) throws SQLException {
      for (int at = from; at < to; ) {
        if (used >= SEND) {
          send();
        }
        int end = Math.min(to, at + SEND);
        int plain = special(text, at, end);
        System.arraycopy(text, at, out, used, plain - at);
        used += plain - at;
        at = plain;
        if (at < end) {
          int escape = ESCAPED.indexOf(text[at]);
          if (escape >= 0) {
            out[used++] = '\\';
          }
          out[used++] = escape >= 0 ? (byte) LETTERS.charAt(escape) : text[at];
          at++;
        }
      }
    }

    void send() throws SQLException {
      copy.writeToCopy(out, 0, used);
      used = 0;
    }
  }
}
