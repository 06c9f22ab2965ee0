package rds.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.ctc.wstx.api.WstxOutputProperties;
import com.ctc.wstx.stax.WstxOutputFactory;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import javax.xml.XMLConstants;
import javax.xml.stream.XMLStreamException;
import org.codehaus.stax2.XMLStreamWriter2;
import org.jspecify.annotations.Nullable;

/** Writes one document of the protocol. A broken connection is an {@link UncheckedIOException}. */
public final class XmlOutput {
  /** How often slow work should call {@link #keepAlive}. */
  public static final int KEEP_ALIVE_SECONDS = 10;

  static final String VERSION = "1";

  private final XMLStreamWriter2 xml;
  private final OutputBuffer bytes;
  private @Nullable PackedOutput blocks;
  private int depth;

  interface Writing {
    void to(XMLStreamWriter2 xml) throws XMLStreamException;
  }

  public XmlOutput(OutputStream out) {
    bytes = new OutputBuffer(out);
    WstxOutputFactory factory = new WstxOutputFactory();
    factory.setProperty(WstxOutputProperties.P_USE_DOUBLE_QUOTES_IN_XML_DECL, true);
    try {
      xml = (XMLStreamWriter2) factory.createXMLStreamWriter(bytes, UTF_8.name());
      xml.writeStartDocument(UTF_8.name(), "1.0");
    } catch (XMLStreamException e) {
      throw broken(e);
    }
  }

  /** A document whose rows are {@link PackedRows}. */
  public static XmlOutput packed(OutputStream out) throws IOException {
    out.write(PackedRows.MAGIC);
    XmlOutput document = new XmlOutput(out);
    document.blocks = new PackedOutput(document.bytes);
    return document;
  }

  /** Starts the root element. */
  public XmlOutput root(String name, String task) {
    start(name).attribute("task", task).attribute("version", VERSION);
    return write(x -> x.writeNamespace("xsi", XMLConstants.W3C_XML_SCHEMA_INSTANCE_NS_URI));
  }

  public XmlOutput start(String name) {
    depth++;
    return newLine().write(x -> x.writeStartElement(name));
  }

  /** Writes nothing for null. */
  public XmlOutput attribute(String name, @Nullable Object value) {
    return value == null ? this : write(x -> x.writeAttribute(name, printable(value.toString())));
  }

  public XmlOutput end() {
    depth--;
    return write(XMLStreamWriter2::writeEndElement);
  }

  XmlOutput numbers(String name, long[] numbers) {
    return start(name).write(x -> x.writeLongArray(numbers, 0, numbers.length)).end();
  }

  /** Writes {@code Error}: as the root, or else where {@code End} would have stood. */
  public void error(String message) {
    while (depth > 1) {
      end();
    }
    start("Error").write(x -> x.writeCharacters(printable(message))).end().finish();
  }

  /** Shows a waiting caller that this site is still at work. */
  public void keepAlive() {
    newLine().write(XMLStreamWriter2::flush).send();
  }

  /** Ends the document. The stream stays open. */
  public void finish() {
    while (depth > 0) {
      newLine().end();
    }
    newLine().write(XMLStreamWriter2::close).send();
  }

  /** Takes bytes that are XML already, once the writer has been flushed. */
  OutputBuffer bytes() {
    return bytes;
  }

  /** Where the rows of a packed document go, once the writer has been flushed. */
  @Nullable PackedOutput blocks() {
    return blocks;
  }

  XMLStreamWriter2 xml() {
    return xml;
  }

  XmlOutput write(Writing writing) {
    try {
      if (blocks != null) {
        blocks.endBlock();
      }
      writing.to(xml);
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (XMLStreamException e) {
      throw broken(e);
    }
  }

  private void send() {
    try {
      bytes.send();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private XmlOutput newLine() {
    return write(x -> x.writeSpace("\n"));
  }

  static UncheckedIOException broken(XMLStreamException e) {
    return new UncheckedIOException(
        e.getCause() instanceof IOException io ? io : new IOException(e));
  }

  /** Whether XML 1.0 can hold the character. */
  static boolean isLegal(int c) {
    return c >= ' ' ? c != 0xFFFE && c != 0xFFFF : c == '\t' || c == '\n' || c == '\r';
  }

  private static String printable(String text) {
    StringBuilder safe = new StringBuilder();
    text.codePoints().forEach(c -> safe.appendCodePoint(isLegal(c) ? c : 0xFFFD));
    return safe.toString();
  }
}
