package rds.web.admin.page;

import static java.util.stream.Collectors.joining;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes RFC 4180 lines in which a spreadsheet finds no formula. */
public final class Csv {
  /** Without it, Excel does not take a file for UTF-8. */
  public static final String BYTE_ORDER_MARK = "\uFEFF";

  private Csv() {}

  /** Every text is quoted, so that a null, which is nothing, differs from an empty one. */
  public static String line(@Nullable String... values) {
    return Stream.of(values).map(Csv::field).collect(joining(",", "", "\r\n"));
  }

  private static String field(@Nullable String value) {
    if (value == null) {
      return "";
    }
    boolean formula = value.matches("(?s)\\s*[-=+@'\t\r].*") && !value.matches("-[0-9.]+");
    return "\"" + (formula ? "'" : "") + value.replace("\"", "\"\"") + "\"";
  }
}
