package rds.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import rds.Failure;
import rds.protocol.Dataset;
import rds.protocol.ResponseDocument;
import rds.protocol.RowSink;
import rds.protocol.RowWriter;
import rds.protocol.XmlCursor;
import rds.protocol.XmlOutput;
import rds.value.Column;
import rds.value.FieldType;
import rds.value.Row;
import rds.value.ValueType;

/** Any bytes, read as packed rows, give whole rows of UTF-8 text or a failure in words. */
public final class Blocks {
  private Blocks() {}

  /** The input's first two bytes say which part of a valid document its other bytes replace. */
  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    if (input.length < 2) {
      return;
    }
    byte[] seed = seed();
    int from = Math.max(0, seed.length - Byte.toUnsignedInt(input[0]));
    int to = Math.min(from + Byte.toUnsignedInt(input[1]), seed.length);
    ByteArrayOutputStream document = new ByteArrayOutputStream();
    document.write(seed, 0, from);
    document.write(input, 2, input.length - 2);
    document.write(seed, to, seed.length - to);
    List<RowSink> sinks = List.of(new Sink("row", List.of("b", "a")), new TextSink());
    try {
      XmlCursor.read(
          new ByteArrayInputStream(document.toByteArray()),
          null,
          "it",
          in -> ResponseDocument.read(in, sinks));
    } catch (Failure expected) {
      assertThat(expected.getMessage()).isNotBlank();
    }
  }

  private static byte[] seed() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    XmlOutput out = XmlOutput.packed(bytes).root(ResponseDocument.ROOT, "t");
    ValueType text = ValueType.of(FieldType.TEXT);
    RowWriter rows =
        new RowWriter(
            out, new Dataset("row", List.of(new Column("a", text), new Column("b", text))));
    rows.accept(Row.of("Zürich 東京 \uD83D\uDE00", null));
    out.keepAlive();
    rows.accept(Row.of("", "1"));
    rows.accept(Row.of("\0", "<"));
    ResponseDocument.end(out.end(), 3, null);
    return bytes.toByteArray();
  }

  /** Checks that a row is refused just if it has a value that is not text. */
  private record TextSink() implements RowSink {
    @Override
    public String rowAlias() {
      return "row";
    }

    @Override
    public List<String> aliases() {
      return List.of("a", "b");
    }

    @Override
    public void accept(Row row) {
      assertThat(isText(row, 0) && isText(row, 1)).isTrue();
    }

    @Override
    public void refuse(Row row, int field, String reason) {
      assertThat(isText(row, field)).isFalse();
    }

    private static boolean isText(Row row, int index) {
      byte[] again = row.hasValue(index) ? row.text(index).getBytes(UTF_8) : new byte[0];
      return Arrays.equals(again, 0, again.length, row.bytes(), row.from(index), row.to(index));
    }
  }
}
