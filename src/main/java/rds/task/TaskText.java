package rds.task;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.xml.XMLConstants;
import org.jspecify.annotations.Nullable;
import rds.value.FieldType;

/** Writes task XML for people to read, as lines. */
public final class TaskText {
  private static final String NULL = "<Value xsi:nil=\"true\"/>";

  private TaskText() {}

  public static String task(String database, List<String> steps) {
    return task(database, Map.of(), steps);
  }

  /** A task that declares these prefixes for its paths. */
  public static String task(String database, Map<String, String> namespaces, List<String> steps) {
    List<String> inside = new ArrayList<>(steps);
    if (!database.equalsIgnoreCase(CommonRules.DATABASE)) {
      inside.add(0, element("Database", database));
    }
    Map<String, String> declared = new LinkedHashMap<>(namespaces);
    if (steps.stream().anyMatch(line -> line.contains(NULL))) {
      declared.put("xsi", XMLConstants.W3C_XML_SCHEMA_INSTANCE_NS_URI);
    }
    List<String> lines = block("Task", inside);
    lines.set(
        0,
        declared.entrySet().stream()
            .map(
                each ->
                    " xmlns:%s=\"%s\""
                        .formatted(each.getKey(), escape(each.getValue()).replace("\"", "&quot;")))
            .collect(joining("", "<Task", ">")));
    return String.join("\n", lines) + "\n";
  }

  public static List<String> block(String name, List<String> inside) {
    List<String> lines = new ArrayList<>(List.of("<" + name + ">"));
    inside.forEach(line -> lines.add("  " + line));
    lines.add("</" + name + ">");
    return lines;
  }

  public static String key(List<String> columns) {
    return element("Key", String.join(", ", columns));
  }

  public static String field(String name, String alias) {
    return field(name, alias, null, false);
  }

  /** With {@code optional}, an absent node is NULL. */
  public static String field(
      String name, String alias, @Nullable FieldType type, boolean optional) {
    return "<Field>"
        + element("Name", name)
        + (alias.equals(name) ? "" : element("Alias", alias))
        + (type == null ? "" : element("Type", type.label()))
        + (optional ? NULL : "")
        + "</Field>";
  }

  public static String element(String name, String text) {
    return "<" + name + ">" + escape(text) + "</" + name + ">";
  }

  /** Any text as a comment, which may not hold two hyphens in a row. */
  public static String comment(String text) {
    return "<!-- " + text.replaceAll("-(?=-)", "- ") + " -->";
  }

  private static String escape(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }
}
