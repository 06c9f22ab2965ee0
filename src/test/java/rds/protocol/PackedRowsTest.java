package rds.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import rds.Failure;
import rds.Limit;
import rds.fuzz.Blocks;
import rds.testing.Engine;
import rds.testing.Link;
import rds.testing.SystemProperty;
import rds.value.ByteSearch;
import rds.value.Column;
import rds.value.FieldType;
import rds.value.Row;
import rds.value.ValueType;

/** Packed rows are read as the same rows in XML are, and damaged ones are refused. */
@SuppressWarnings("try") // The properties are only held.
class PackedRowsTest {
  private static final Dataset DATASET =
      new Dataset(
          "Block",
          Stream.of("a", "b", "c")
              .map(name -> new Column(name, ValueType.of(FieldType.TEXT)))
              .toList());

  /** The bytes at which UTF-8's rules change. */
  private static final int[] EDGES = {
    0, '<', 'a', 0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0, 0xC1, 0xC2, 0xDF, 0xE0, 0xED, 0xEF,
    0xF0, 0xF4, 0xF5, 0xFF
  };

  private final Random random = new Random(1);

  private record Noted(String rowAlias, List<String> aliases, List<String> rows)
      implements RowSink {
    @Override
    public void accept(Row row) {
      rows.add(new String(row.bytes(), 0, row.packedLength(), ISO_8859_1));
    }

    @Override
    public void refuse(Row row, int field, String reason) {
      accept(row);
      rows.add(field + " " + reason);
    }
  }

  private static byte[] write(boolean packed, List<Row> rows) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    XmlOutput out = packed ? XmlOutput.packed(bytes) : new XmlOutput(bytes);
    rows.forEach(new RowWriter(out.root(ResponseDocument.ROOT, "t"), DATASET));
    ResponseDocument.end(out.end(), rows.size(), null);
    return bytes.toByteArray();
  }

  /** What two steps get, from a stream that comes in pieces of any size. */
  private List<Noted> read(byte[] document) {
    InputStream pieces =
        new FilterInputStream(new ByteArrayInputStream(document)) {
          @Override
          public int read(byte[] into, int offset, int length) throws IOException {
            return super.read(into, offset, Math.min(length, 1 << random.nextInt(18)));
          }
        };
    List<Noted> sinks =
        Stream.of(List.of("a", "b", "c"), List.of("c", "a"))
            .map(aliases -> new Noted("Block", aliases, new ArrayList<>()))
            .toList();
    XmlCursor.read(pieces, null, "it", in -> ResponseDocument.read(in, sinks));
    return sinks;
  }

  private byte[] edgeBytes() {
    byte[] bytes = new byte[random.nextInt(6)];
    IntStream.range(0, bytes.length)
        .forEach(i -> bytes[i] = (byte) EDGES[random.nextInt(EDGES.length)]);
    return bytes;
  }

  private Row anyRow() {
    Row row = new Row();
    while (row.size() < 3) {
      byte[] odd = edgeBytes();
      switch (random.nextInt(6)) {
        case 0 -> row.addNull();
        case 1 -> row.addAbsent();
        case 2 -> row.add(odd, 0, odd.length);
        default -> row.add("é<\r".repeat(random.nextInt(random.nextInt(300) == 0 ? 80_000 : 9)));
      }
    }
    return row;
  }

  @Test
  void bothCodecsGiveTheSameRowsAndRefuseTheSame() throws IOException {
    List<Row> rows = Stream.generate(this::anyRow).limit(5000).toList();
    List<Noted> fromXml = read(write(false, rows));
    assertThat(fromXml.get(1).rows()).contains("0 is not UTF-8 text at the source");
    assertThat(read(write(true, rows)).equals(fromXml)).isTrue();
  }

  @Test
  void textIsWhatJavaDecodesWithoutLoss() {
    for (int i = 0; i < 100_000; i++) {
      byte[] bytes = edgeBytes();
      boolean decodes = Arrays.equals(new String(bytes, UTF_8).getBytes(UTF_8), bytes);
      byte[] followed = Arrays.copyOf(bytes, bytes.length + random.nextInt(10));
      Arrays.fill(followed, bytes.length, followed.length, (byte) 0x80);
      assertThat(ByteSearch.isUtf8(followed, 0, bytes.length) == decodes).isTrue();
    }
  }

  @Test
  void aDocumentThatIsCutAnywhereIsRefused() throws IOException {
    byte[] whole = write(true, List.of(Row.of("one", null, "three"), Row.of("", "5", "6")));
    int end = new String(whole, ISO_8859_1).lastIndexOf("/>") + 2;
    for (int length = 0; length < end; length++) {
      byte[] cut = Arrays.copyOf(whole, length);
      assertThatThrownBy(() -> read(cut)).isInstanceOf(Failure.class);
    }
  }

  @Test
  void damageIsNamed() throws IOException {
    String whole = new String(write(true, List.of(Row.of("one", "2", "3"))), ISO_8859_1);
    assertRefused(whole.replace("\3\0\0\0one", "\375\377\377\377"), "negative length");
    assertRefused(whole.replace("\3\0\0\0one", "\377\377\377\177"), "rds.limit.valueBytes");
    assertRefused(whole.replace("\3\0\0\0one", "\0\0\20\0"), "It is cut short.");
    assertRefused(whole.replace("<Block rows=\"1\"/>", ""), "where none were announced");
    assertRefused(whole.replace("<Block rows=\"1\"/>", "<Block/>"), "that count them");
    assertRefused(whole.replaceAll("(?s)\\x00.*\\x003", ""), "no packed rows follow");
    assertRefused(whole.replace("<End rows=\"1\"", "<End rows=\"2\""), "counts 2 rows");
  }

  private void assertRefused(String document, String reason) {
    assertThatThrownBy(() -> read(document.getBytes(ISO_8859_1)))
        .isInstanceOf(Failure.class)
        .hasMessageContaining(reason);
  }

  @Test
  void aRowIsLimitedAsAWhole() throws IOException {
    String value = "x".repeat(6_000_000);
    byte[] document = write(true, List.of(Row.of(value, value, value)));
    try (var limit = SystemProperty.of(Limit.VALUE_BYTES, 7_000_000)) {
      assertThatThrownBy(() -> read(document)).hasMessageContaining("A row is longer than twice");
    }
  }

  @Test
  void randomEditsGiveRowsOrAFailure() throws IOException {
    for (int i = 0; i < 2000; i++) {
      byte[] edit = edgeBytes();
      if (edit.length >= 2) {
        edit[0] = (byte) random.nextInt(160);
        edit[1] = (byte) (random.nextBoolean() ? edit.length - 2 : random.nextInt(5));
      }
      Blocks.fuzzerTestOneInput(edit);
    }
  }

  @Test
  void aPushIsPackedOnlyForASiteThatTakesIt() {
    try (Link link = new Link(Engine.SQLITE)) {
      link.both("CREATE TABLE t (id INTEGER PRIMARY KEY)").target.sql("INSERT INTO t VALUES (1)");
      link.account = "branch";
      String url = link.serve("in", "<ReceiveTable><Name>t</Name><Key>id</Key></ReceiveTable>");
      String step = "<SendTable><URL>" + url + "</URL><Name>t</Name></SendTable>";
      assertThat(link.sync(step).inserted()).isEqualTo(1);
      assertThat(link.web.last().headers().getFirst("Content-Type"))
          .isEqualTo(PackedRows.CONTENT_TYPE);

      link.target.sql("INSERT INTO t VALUES (2)");
      try (var xml = SystemProperty.of(PackedRows.PROPERTY, false)) {
        assertThat(link.sync(step).inserted()).isEqualTo(1);
      }
      assertThat(link.web.last().headers().getFirst("Content-Type")).isEqualTo("application/xml");
    }
  }
}
