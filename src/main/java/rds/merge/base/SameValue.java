package rds.merge.base;

import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import rds.value.Row;
import rds.value.ValueType;

/** Tells whether two texts are one value, where engines spell values in several ways. */
public final class SameValue {
  private static final Pattern JSON_TOKEN =
      Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|[\\[\\]{}]|[^\\s,:\\[\\]{}\"]++");

  private SameValue() {}

  public static boolean test(ValueType type, @Nullable String a, @Nullable String b) {
    if (a == null || b == null || a.equals(b)) {
      return a == null ? b == null : b != null;
    }
    try {
      return switch (type.kind()) {
        case FLOAT -> Float.parseFloat(a) == Float.parseFloat(b);
        case DOUBLE -> Double.parseDouble(a) == Double.parseDouble(b);
        case JSONB -> json(a).equals(json(b));
        default -> type.same(Row.of(a, b), 0, 1);
      };
    } catch (NumberFormatException e) {
      // What is not a number has one spelling.
      return false;
    }
  }

  /** Orders two values of a column that grows with each edit. NULL comes first. */
  public static int compare(@Nullable String a, @Nullable String b) {
    if (a == null || b == null) {
      return Boolean.compare(a != null, b != null);
    }
    try {
      return new BigDecimal(a).compareTo(new BigDecimal(b));
    } catch (NumberFormatException e) {
      return sortable(a).compareTo(sortable(b));
    }
  }

  /** The Z of a time in UTC would sort after the digits of another's second. */
  private static String sortable(String time) {
    return time.endsWith("Z") ? time.substring(0, time.length() - 1) : time;
  }

  /** Without spaces, and with each object's members in order. */
  private static String json(String text) {
    Deque<List<String>> open = new ArrayDeque<>(List.of(new ArrayList<>()));
    for (Matcher tokens = JSON_TOKEN.matcher(text); tokens.find(); ) {
      String token = tokens.group();
      if (token.equals("[") || token.equals("{")) {
        open.push(new ArrayList<>());
      } else if (open.size() > 1 && (token.equals("]") || token.equals("}"))) {
        List<String> items = open.pop();
        open.element().add(token.equals("]") ? items.toString() : members(items));
      } else {
        open.element().add(token);
      }
    }
    return open.toString();
  }

  private static String members(List<String> items) {
    List<String> members = new ArrayList<>();
    for (int i = 0; i + 1 < items.size(); i += 2) {
      members.add(items.get(i) + ":" + items.get(i + 1));
    }
    return "{" + members.stream().sorted().toList() + "}";
  }
}
