package rds.writeback;

import static java.util.Objects.requireNonNullElse;

import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import rds.task.ServeStep;

/**
 * Finds the columns that a step's query compares with {@code :account}. No caller may change them,
 * or one could take for itself a row that the query shows to several.
 */
final class OwnerColumns {
  private static final String COLUMN =
      "(?:\\w+\\s*\\(\\s*)?(?<table>[\"`]?\\w+[\"`]?\\.)?[\"`]?(?<name>[\\p{L}\\d_]+)[\"`]?\\s*\\)?";
  private static final String ACCOUNT = "(?:\\w+\\s*\\(\\s*)?:account\\b\\s*\\)?";
  private static final String OPERATOR =
      "\\s*(?:=|\\bI?LIKE\\b|\\bIN\\s*\\((?:\\s*'[^']*'\\s*,)*)\\s*";
  private static final Pattern BEFORE = Pattern.compile("(?i)" + COLUMN + OPERATOR + ACCOUNT);
  private static final Pattern AFTER = Pattern.compile("(?i)" + ACCOUNT + OPERATOR + COLUMN);
  private static final Pattern SUBQUERY = Pattern.compile("(?i)\\(\\s*SELECT\\b");
  private static final Pattern JOIN = Pattern.compile("(?i)\\bJOIN\\b|\\bFROM\\s[^,()]*,");

  private OwnerColumns() {}

  /** Their names, in any letter case. */
  static Set<String> of(ServeStep step) {
    String sql =
        withoutSubqueries(
            step.from() instanceof ServeStep.Named named
                ? requireNonNullElse(named.criteria(), "")
                : ((ServeStep.Sql) step.from()).text());
    // Where tables are joined, a qualified column may be another's.
    boolean joins = JOIN.matcher(sql).find();
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (Pattern form : Set.of(BEFORE, AFTER)) {
      for (Matcher found = form.matcher(sql); found.find(); ) {
        if (!joins || found.group("table") == null) {
          names.add(found.group("name"));
        }
      }
    }
    return names;
  }

  private static String withoutSubqueries(String sql) {
    Matcher start = SUBQUERY.matcher(sql);
    if (!start.find()) {
      return sql;
    }
    int end = start.end();
    for (int depth = 1; depth > 0 && end < sql.length(); end++) {
      depth += sql.charAt(end) == '(' ? 1 : sql.charAt(end) == ')' ? -1 : 0;
    }
    return sql.substring(0, start.start()) + "()" + withoutSubqueries(sql.substring(end));
  }
}
