package rds.schema;

import javax.xml.stream.XMLStreamException;
import rds.protocol.XmlCursor;
import rds.protocol.XmlOutput;

/** A definition as an element of the protocol. */
public final class SchemaXml {
  public static final String ELEMENT = "Schema";

  private SchemaXml() {}

  public static void write(DatabaseDefinition definition, XmlOutput out) {
    new SchemaXmlWriter(out).write(ELEMENT, definition);
  }

  /** Reads from the element's start to its end. */
  public static DatabaseDefinition read(XmlCursor in) throws XMLStreamException {
    return new SchemaXmlReader(in).read();
  }
}
