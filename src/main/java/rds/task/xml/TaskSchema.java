package rds.task.xml;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static rds.task.xml.TaskElement.NIL;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URL;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.xml.XMLConstants;
import javax.xml.transform.stream.StreamSource;
import javax.xml.validation.Schema;
import javax.xml.validation.SchemaFactory;
import javax.xml.validation.ValidatorHandler;
import org.jspecify.annotations.Nullable;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.AttributesImpl;
import rds.Failure;
import rds.Names;

/**
 * One of the XSDs. It turns what people write into the exact form that the schema demands, and
 * explains a wrong name better than a validator can.
 */
public final class TaskSchema {
  /** A type of the schema: one with elements, or text that may be one of a few choices. */
  private record Type(
      List<Child> children, List<String> attributes, List<String> choices, String cure) {}

  private record Child(String name, String type, boolean repeats, boolean nillable) {}

  private static final Type EXACT_TEXT = new Type(List.of(), List.of(), List.of(), "");

  private final String noun;
  private final URL file;
  private final Map<String, Type> types = new LinkedHashMap<>();
  private @Nullable Schema schema;

  public TaskSchema(String noun) {
    this.noun = noun;
    this.file = resource(noun.replace(' ', '-') + ".xsd");
    load(file);
  }

  public synchronized Schema schema() {
    if (schema == null) {
      try {
        // The validator finds an include only from a URL that is all ASCII.
        StreamSource source = new StreamSource(URI.create(file.toString()).toASCIIString());
        schema = SchemaFactory.newDefaultInstance().newSchema(source);
      } catch (SAXException e) {
        throw new IllegalStateException(e);
      }
    }
    return schema;
  }

  public boolean knows(String element) {
    return child(element).isPresent();
  }

  /** The document's elements under one root of this name, spelled as the schema does, and valid. */
  public TaskElement normalize(TaskElement root, String name, Predicate<String> otherSideKnows) {
    TaskElement normalized = normalize(root, new Child(name, name, false, false), otherSideKnows);
    ValidatorHandler validator = schema().newValidatorHandler();
    try {
      validator.startDocument();
    } catch (SAXException e) {
      throw new IllegalStateException(e);
    }
    validate(normalized, validator);
    return normalized;
  }

  private void validate(TaskElement node, ValidatorHandler validator) {
    AttributesImpl attributes = new AttributesImpl();
    node.attributes()
        .forEach(
            (name, value) -> {
              boolean nil = name.equals(NIL);
              String namespace = nil ? XMLConstants.W3C_XML_SCHEMA_INSTANCE_NS_URI : "";
              attributes.addAttribute(namespace, nil ? "nil" : name, name, "CDATA", value);
            });
    try {
      validator.startElement("", node.name(), node.name(), attributes);
      if (!node.text().isEmpty()) {
        validator.characters(node.text().toCharArray(), 0, node.text().length());
      }
      node.children().forEach(child -> validate(child, validator));
      validator.endElement("", node.name(), node.name());
    } catch (SAXException e) {
      String cure =
          node.attributes().containsKey(NIL)
              ? "For NULL, write <Value xsi:nil=\"true\"/> with no text."
              : child(node.name()).map(child -> type(child.type()).cure()).orElse("");
      throw node.place()
          .wrong("%s cannot be \"%.40s\". %s".formatted(node.tag(), node.text(), cure));
    }
  }

  private TaskElement normalize(
      TaskElement node, Child declared, Predicate<String> otherSideKnows) {
    Type type = type(declared.type());
    List<TaskElement> children = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    for (TaskElement written : node.children()) {
      Child child =
          Names.find(written.name(), type.children(), Child::name)
              .orElseThrow(() -> misplaced(written, node, type, otherSideKnows));
      if (!seen.add(child.name()) && !child.repeats()) {
        String more = child.name().equals("Key") ? ", and separate its columns by commas" : "";
        String fault = written.tag() + " stands twice in one " + node.tag();
        throw written.place().wrong(fault + ". Keep one" + more + ".");
      }
      TaskElement normalized = normalize(written, child, otherSideKnows);
      boolean optional = type(child.type()).children().isEmpty() && types.containsKey(child.type());
      if (!(optional && normalized.text().isEmpty() && normalized.attributes().isEmpty())) {
        children.add(normalized);
      }
    }
    String text = types.containsKey(declared.type()) ? text(node, type) : node.text();
    return new TaskElement(
        declared.name(), attributes(node, declared), text, children, node.place());
  }

  private static String text(TaskElement node, Type type) {
    String text = TaskElement.trim(node.text());
    if (!text.isEmpty() && !type.children().isEmpty()) {
      throw node.place()
          .wrong(
              "%s holds the loose text \"%.40s\". Put it in an element such as <%s>, or remove it."
                  .formatted(node.tag(), text, type.children().get(0).name()));
    }
    if (text.isEmpty() || type.choices().isEmpty()) {
      return text;
    }
    return Names.find(text, type.choices(), choice -> choice)
        .orElseThrow(
            () ->
                node.place()
                    .wrong(
                        "%s cannot be \"%.40s\". Write one of %s."
                            .formatted(node.tag(), text, String.join(", ", type.choices()))));
  }

  private Map<String, String> attributes(TaskElement node, Child declared) {
    List<String> known = declared.nillable() ? List.of(NIL) : type(declared.type()).attributes();
    Map<String, String> attributes = new HashMap<>();
    for (Map.Entry<String, String> written : node.attributes().entrySet()) {
      String name = written.getKey();
      Optional<String> found = Names.find(name, known, each -> each);
      if (found.isPresent()) {
        attributes.put(found.get(), TaskElement.trim(written.getValue()).toLowerCase(Locale.ROOT));
      } else if (!name.matches("xmlns(:.*)?|xsi:\\w*[sS]chemaLocation")) {
        String cure =
            known.isEmpty() ? " Write it as an element, or remove it." : Names.hint(name, known);
        throw node.place().wrong("%s has no attribute \"%s\".%s".formatted(node.tag(), name, cure));
      }
    }
    return attributes;
  }

  private Failure misplaced(
      TaskElement node, TaskElement parent, Type type, Predicate<String> otherSideKnows) {
    String cure;
    if (type.children().isEmpty()) {
      cure = "That holds only text: close it first, or write &lt; for a <.";
    } else if (knows(node.name())) {
      cure = "Move it inside its " + parents(node.name()) + ".";
    } else if (otherSideKnows.test(node.name())) {
      cure = "It belongs to the other kind of task, and this is read as a " + noun + ".";
    } else {
      List<String> known = type.children().stream().map(Child::name).toList();
      cure = "The nearest known element is <" + Names.nearest(node.name(), known).orElse("") + ">.";
    }
    return node.place().wrong(node.tag() + " cannot stand in " + parent.tag() + ". " + cure);
  }

  private String parents(String element) {
    return children()
        .filter(
            parent -> Names.find(element, type(parent.type()).children(), Child::name).isPresent())
        .map(parent -> "<" + parent.name() + ">")
        .distinct()
        .reduce((a, b) -> a + " or " + b)
        .orElse("top element");
  }

  private Optional<Child> child(String element) {
    return children().filter(child -> child.name().equalsIgnoreCase(element)).findFirst();
  }

  private Stream<Child> children() {
    return types.values().stream().flatMap(type -> type.children().stream());
  }

  private Type type(String name) {
    return types.getOrDefault(name, EXACT_TEXT);
  }

  private void load(URL xsd) {
    TaskElement top;
    try (InputStream in = xsd.openStream()) {
      top = ElementReader.read(new String(in.readAllBytes(), UTF_8)).children().get(0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    for (TaskElement part : top.children()) {
      if (part.name().equals("xs:include")) {
        load(resource(attribute(part, "schemaLocation")));
      } else if (part.name().endsWith("Type")) {
        types.put(
            attribute(part, "name"),
            new Type(
                inside(part, "xs:element").map(TaskSchema::declared).toList(),
                inside(part, "xs:attribute").map(node -> attribute(node, "name")).toList(),
                inside(part, "xs:enumeration").map(node -> attribute(node, "value")).toList(),
                inside(part, "xs:documentation").map(TaskElement::text).collect(joining())));
      }
    }
  }

  private static Child declared(TaskElement element) {
    return new Child(
        attribute(element, "name"),
        attribute(element, "type"),
        element.attributes().containsKey("maxOccurs"),
        element.attributes().containsKey("nillable"));
  }

  private static Stream<TaskElement> inside(TaskElement node, String name) {
    return node.all().filter(each -> each.name().equals(name));
  }

  private static String attribute(TaskElement node, String name) {
    return requireNonNull(node.attributes().get(name));
  }

  private static URL resource(String name) {
    return requireNonNull(TaskSchema.class.getResource("/task-schemas/" + name));
  }
}
