package rds.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import rds.Limit;
import rds.value.Row;

/** Lists and encoded values may be longer than the limit on one tag. */
class LargeDocumentsTest {
  private static <T> T roundTrip(Consumer<XmlOutput> writer, XmlCursor.Reading<T> reader) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    writer.accept(new XmlOutput(bytes));
    assertThat((long) bytes.size()).isGreaterThan(Limit.TAG_BYTES.value());
    return XmlCursor.read(new ByteArrayInputStream(bytes.toByteArray()), null, "the test", reader);
  }

  @Test
  void aLargeSketchIsReadWhole() {
    long[] cells = new Random(1).longs(600_000).toArray();
    Map<String, Digest> digests =
        roundTrip(
            out -> {
              new Digest(1, 2, new long[] {Long.MIN_VALUE}, cells)
                  .write("row", out.root(Digest.ROOT, "t"));
              ResponseDocument.end(out, 0, null);
            },
            Digest::readAll);
    assertThat(Arrays.equals(digests.get("row").cells(), cells)).isTrue();
    assertThat(digests.get("row").tallies()).containsExactly(Long.MIN_VALUE);
  }

  @Test
  void aLongEncodedValueIsReadWhole() {
    byte[] value = new byte[9_000_000];
    byte[] read =
        roundTrip(
            out -> out.start("v").write(xml -> xml.writeBinary(value, 0, value.length)).finish(),
            in -> in.binary(new Row()));
    assertThat(Arrays.equals(read, value)).isTrue();
  }
}
