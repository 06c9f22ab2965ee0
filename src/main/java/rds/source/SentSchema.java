package rds.source;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javax.xml.stream.XMLStreamException;
import rds.protocol.ResponseDocument;
import rds.protocol.XmlCursor;
import rds.protocol.XmlNames;
import rds.protocol.XmlOutput;
import rds.schema.DatabaseDefinition;
import rds.schema.ObjectName;
import rds.schema.SchemaXml;
import rds.schema.TableDefinition;

/**
 * What a {@code SyncDatabase} tells its caller of the tables that it sends.
 *
 * @param definition has the tables in the order in which their rows come
 * @param keys by alias, the keys that the step gives in place of the tables' own
 */
public record SentSchema(DatabaseDefinition definition, Map<String, List<String>> keys) {
  /** A request with this header gets the schema, as the first child of the answer's root. */
  public static final String HEADER = "RDS-Schema";

  /** A request with this header gets the tables' values as literals, if their engine has those. */
  public static final String LITERALS = "RDS-Literals";

  /** Each table's written name, and a number too if an earlier one has it in any letter case. */
  public static Map<ObjectName, String> aliases(DatabaseDefinition definition) {
    Map<ObjectName, String> aliases = new LinkedHashMap<>();
    Set<String> taken = new HashSet<>();
    for (TableDefinition table : definition.tables()) {
      String alias = table.name().written();
      for (int n = 2; !taken.add(alias.toLowerCase(Locale.ROOT)); n++) {
        alias = table.name().written() + "-" + n;
      }
      aliases.put(table.name(), alias);
    }
    return aliases;
  }

  public void write(XmlOutput out) {
    SchemaXml.write(definition, out.start(ResponseDocument.DATABASE));
    keys.forEach(
        (alias, key) ->
            key.forEach(
                column ->
                    out.start("Key")
                        .attribute("alias", XmlNames.escape(alias))
                        .attribute("column", XmlNames.escape(column))
                        .end()));
    out.end();
  }

  /** Reads from a document's root. Empty if the document has no schema. */
  public static Optional<SentSchema> read(XmlCursor in) throws XMLStreamException {
    if (!in.child()
        || !in.name().equals(ResponseDocument.DATABASE)
        || !in.child()
        || !in.name().equals(SchemaXml.ELEMENT)) {
      return Optional.empty();
    }
    DatabaseDefinition definition = SchemaXml.read(in);
    Map<String, List<String>> keys = new LinkedHashMap<>();
    long room = definition.tables().stream().mapToLong(table -> table.columns().size()).sum();
    for (; in.child() && room >= 0; room--) {
      if (in.name().equals("Key")) {
        keys.computeIfAbsent(XmlNames.unescape(in.required("alias")), any -> new ArrayList<>())
            .add(XmlNames.unescape(in.required("column")));
      }
      in.xml().skipElement();
    }
    return Optional.of(new SentSchema(definition, keys));
  }
}
