package rds.engine.mysql;

import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import rds.database.RowsRefused;

/**
 * The values of an {@code ENUM} or a {@code SET}. The server would read a number that is no label
 * as a position, and a label in another letter case as the label.
 */
final class MySqlLabels {
  private static final Pattern LABEL = Pattern.compile("'((?:[^']++|'')*+)'");

  private final Set<String> labels = new LinkedHashSet<>();
  private final boolean several;
  private final String declared;

  MySqlLabels(String declared) {
    this.declared = declared;
    this.several = declared.startsWith("set");
    LABEL.matcher(declared).results().forEach(label -> labels.add(label.group(1)));
  }

  static boolean has(String declared) {
    return declared.startsWith("enum(") || declared.startsWith("set(");
  }

  /** The labels that the definition spells as they are. */
  List<String> unescaped() {
    return labels.stream().filter(this::isLabel).toList();
  }

  void check(String text) {
    Collection<String> given =
        !several ? List.of(text) : text.isEmpty() ? List.of() : List.of(text.split(",", -1));
    if (!given.stream().allMatch(this::isLabel)) {
      throw new RowsRefused("\"%s\" is not among the labels of %s".formatted(text, declared));
    }
  }

  /** A definition escapes these characters, and may show ? for one of four bytes. */
  private boolean isLabel(String text) {
    String escaped =
        text.replace("\\", "\\\\")
            .replace("'", "''")
            .replace("\n", "\\n")
            .replace("\r", "\\r")
            .replace("\0", "\\0");
    return labels.contains(escaped) || labels.contains(escaped.replaceAll("[^\\x00-\\uFFFF]", "?"));
  }
}
