package rds.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.function.Consumer;
import javax.xml.stream.XMLStreamException;
import org.codehaus.stax2.XMLStreamWriter2;
import org.jspecify.annotations.Nullable;
import rds.value.ByteSearch;
import rds.value.Row;

/**
 * Writes one dataset's rows, packed or as XML, as the document has it. In XML the tags, and values
 * that need no escaping, go as the bytes that they are.
 */
public final class RowWriter implements Consumer<Row> {
  private final XMLStreamWriter2 xml;
  private final OutputBuffer bytes;
  private final @Nullable PackedOutput blocks;
  private final byte[] rowStart;
  private final byte[] rowEnd;
  private final byte[][] start;
  private final byte[][] encodedStart;
  private final byte[][] end;
  private final byte[][] nil;
  private final CharsetDecoder utf8 = UTF_8.newDecoder();
  private final CharBuffer chars = CharBuffer.allocate(1 << 13);
  private long rows;

  /** Writes the dataset's head. {@link XmlOutput#end} closes it after the rows. */
  public RowWriter(XmlOutput out, Dataset dataset) {
    dataset.write(out);
    xml = out.write(XMLStreamWriter2::flush).xml();
    bytes = out.bytes();
    blocks = dataset.columns().isEmpty() ? null : out.blocks();
    String alias = XmlNames.escape(dataset.alias());
    rowStart = ("\n<" + alias + ">").getBytes(UTF_8);
    rowEnd = ("</" + alias + ">").getBytes(UTF_8);
    start = tags(dataset, "<", ">");
    encodedStart = tags(dataset, "<", " encoding=\"base64\">");
    end = tags(dataset, "</", ">");
    nil = tags(dataset, "<", " xsi:nil=\"true\"/>");
  }

  public long rows() {
    return rows;
  }

  @Override
  public void accept(Row row) {
    try {
      if (blocks != null) {
        blocks.add(row, start.length);
      } else {
        writeElement(row);
      }
      rows++;
    } catch (XMLStreamException e) {
      throw XmlOutput.broken(e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void writeElement(Row row) throws XMLStreamException, IOException {
    raw(rowStart);
    for (int i = 0; i < start.length; i++) {
      if (row.hasValue(i)) {
        value(i, row.bytes(), row.from(i), row.to(i));
      } else if (!row.isAbsent(i)) {
        raw(nil[i]);
      }
    }
    raw(rowEnd);
  }

  private void value(int column, byte[] text, int from, int to)
      throws XMLStreamException, IOException {
    if (ByteSearch.isPlainXml(text, from, to)) {
      raw(start[column]);
      bytes.write(text, from, to - from);
    } else {
      escape(column, text, from, to);
      xml.flush();
    }
    raw(end[column]);
  }

  private void escape(int column, byte[] text, int from, int to)
      throws XMLStreamException, IOException {
    ByteBuffer rest = ByteBuffer.wrap(text, from, to - from);
    int pieces = 0;
    boolean legal = true;
    for (utf8.reset(); legal && rest.hasRemaining(); pieces++) {
      legal = !utf8.decode(rest, chars.clear(), true).isError() && isLegal();
    }
    if (!legal) {
      raw(encodedStart[column]);
      xml.writeBinary(text, from, to - from);
      return;
    }
    raw(start[column]);
    if (pieces == 1) {
      xml.writeCharacters(chars.array(), 0, chars.position());
    }
    // A long value was only checked above, since its tag depends on all of it.
    for (rest.position(from); pieces > 1 && rest.hasRemaining(); ) {
      utf8.decode(rest, chars.clear(), true);
      xml.writeCharacters(chars.array(), 0, chars.position());
    }
  }

  private boolean isLegal() {
    char[] decoded = chars.array();
    for (int i = 0, length = chars.position(); i < length; i++) {
      if (!XmlOutput.isLegal(decoded[i])) {
        return false;
      }
    }
    return true;
  }

  private void raw(byte[] tag) throws IOException {
    bytes.write(tag, 0, tag.length);
  }

  private static byte[][] tags(Dataset dataset, String before, String after) {
    return dataset.columns().stream()
        .map(column -> (before + XmlNames.escape(column.name()) + after).getBytes(UTF_8))
        .toArray(byte[][]::new);
  }
}
