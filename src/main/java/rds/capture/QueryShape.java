package rds.capture;

import static rds.capture.SqlVocabulary.ACROSS_ROWS;
import static rds.capture.SqlVocabulary.AFTER_FROM;
import static rds.capture.SqlVocabulary.AFTER_TABLE;
import static rds.capture.SqlVocabulary.EXECUTABLE_COMMENT;
import static rds.capture.SqlVocabulary.OVER_ROWS;
import static rds.capture.SqlVocabulary.PRESENT;
import static rds.capture.SqlVocabulary.SCALAR;
import static rds.capture.SqlVocabulary.SYNTAX;
import static rds.capture.SqlVocabulary.UNREPEATABLE;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import rds.SqlLexer;
import rds.database.Dialect;
import rds.database.Query;

/**
 * What a query's rows can depend on, as far as its words show. The database has already accepted
 * the query, so this needs no full grammar. Whatever it does not know counts against the query,
 * which then only costs a comparison.
 */
public final class QueryShape {
  /**
   * A table that the query names.
   *
   * @param name its schema, if any, and its own name, each as written
   * @param driving whether each row of the result comes from one row of this table: it is not in a
   *     subquery, nor after an outer join
   */
  public record TableUse(List<String> name, String alias, boolean driving) {}

  /** The query itself, or what stands in a pair of brackets. */
  private static final class Level {
    boolean select;
    boolean inFrom;
    boolean inSubquery;
  }

  private final List<String> words;
  private final Deque<Level> levels = new ArrayDeque<>(List.of(new Level()));
  private final List<TableUse> tables = new ArrayList<>();
  private final List<List<String>> selected = new ArrayList<>();
  private final List<String> unrepeatable = new ArrayList<>();
  private final List<String> acrossRows = new ArrayList<>();
  private boolean outerJoined;
  private boolean subqueries;

  public QueryShape(Query query, Dialect dialect) {
    this.words =
        dialect.lexer().tokens(query.sql()).stream()
            .filter(QueryShape::isCode)
            .map(SqlLexer.Token::text)
            .toList();
    for (int at = 0; at < words.size(); at++) {
      readStructure(at);
      if (isUnrepeatable(at)) {
        unrepeatable.add(words.get(at));
      } else if (!levels.element().inSubquery && combinesRows(at)) {
        acrossRows.add(words.get(at));
      }
    }
    query.parameters().stream()
        .filter(value -> value.text() != null && PRESENT.matcher(value.text()).matches())
        .forEach(value -> unrepeatable.add("a parameter that means the present time"));
  }

  /** Why the result may change though none of {@link #tables} does. */
  public Optional<Obstacle> unrepeatable() {
    return unrepeatable.stream().findFirst().map(Obstacle::unrepeatable);
  }

  /** The functions that it calls and that are taken to be built in, in lower case. */
  public Stream<String> functions() {
    return IntStream.range(0, words.size())
        .filter(at -> word(at + 1).equals("("))
        .mapToObj(this::word)
        .filter(word -> SCALAR.contains(word) || OVER_ROWS.contains(word))
        .map(word -> word.toLowerCase(Locale.ROOT));
  }

  /** Why a change to one row of a driving table may change other rows of the result. */
  public Optional<Obstacle> acrossRows() {
    String what = "makes a row depend on other rows, as by an aggregate, DISTINCT or LIMIT";
    return acrossRows.stream().findFirst().map(word -> Obstacle.inQuery(what, word));
  }

  public List<TableUse> tables() {
    return tables;
  }

  /** Whether it reads one table with no condition, and so hides no row by itself. */
  public boolean isUnfiltered() {
    return tables.size() == 1 && !subqueries && words.stream().noneMatch("WHERE"::equalsIgnoreCase);
  }

  /**
   * The names after a qualifier, in lower case. On PostgreSQL {@code t.f} may call {@code f(t)}.
   */
  public Stream<String> qualifiedNames() {
    return IntStream.range(0, words.size())
        .filter(at -> word(at - 1).equals(".") && isName(at))
        .mapToObj(at -> name(at).toLowerCase(Locale.ROOT));
  }

  public boolean hasSubqueries() {
    return subqueries;
  }

  /** Whether a column of one of its tables is selected as it is, under its own name. */
  public boolean selects(TableUse table, String column) {
    String name = column.toUpperCase(Locale.ROOT);
    List<String> qualifier = List.of(table.alias(), ".");
    List<List<String>> forms =
        List.of(List.of("*"), List.of(name), List.of(name, name), List.of(name, "AS", name));
    return selected.stream()
        .map(
            item ->
                item.size() > 2 && item.subList(0, 2).equals(qualifier)
                    ? item.subList(2, item.size())
                    : item)
        .anyMatch(forms::contains);
  }

  private static boolean isCode(SqlLexer.Token token) {
    return token.kind() == SqlLexer.Kind.COMMENT
        ? EXECUTABLE_COMMENT.matcher(token.text()).lookingAt()
        : token.kind() != SqlLexer.Kind.SPACE;
  }

  private void readStructure(int at) {
    String word = keyword(at);
    Level level = levels.element();
    if (levels.size() == 1 && level.select && tables.stream().noneMatch(TableUse::driving)) {
      noteSelected(at);
    }
    switch (word) {
      case "(", "[" -> {
        levels.push(new Level());
        levels.element().inSubquery = level.inSubquery;
      }
      case ")", "]" -> {
        if (levels.size() > 1) {
          levels.pop();
        }
      }
      case "SELECT" -> {
        level.select = true;
        level.inSubquery = levels.size() > 1;
        subqueries |= level.inSubquery;
      }
      case "FROM" -> {
        // Not as in EXTRACT(YEAR FROM day), or IS DISTINCT FROM.
        if (level.select && !keyword(at - 1).equals("DISTINCT")) {
          level.inFrom = true;
          readTable(at + 1);
        }
      }
      case ",", "JOIN", "STRAIGHT_JOIN" -> {
        if (level.inFrom) {
          readTable(at + 1);
        }
      }
      case "LEFT" -> outerJoined |= levels.size() == 1 && isOuterJoin(at);
      default -> {}
    }
    level.inFrom &= !AFTER_FROM.contains(word);
  }

  /** Collects the items of the select list, without what they have in brackets. */
  private void noteSelected(int at) {
    if (levels.element().inFrom || keyword(at).equals("FROM")) {
      return;
    }
    if (selected.isEmpty() || keyword(at).equals(",")) {
      selected.add(new ArrayList<>());
    }
    if (!keyword(at).equals(",")) {
      selected.get(selected.size() - 1).add(name(at));
    }
  }

  private void readTable(int from) {
    if (word(from).equals("(")) {
      if (!word(from + 1).equals("SELECT")) {
        unrepeatable.add("brackets around tables");
      }
      return;
    }
    int at = from;
    List<String> name = new ArrayList<>(List.of(words.get(at)));
    while (word(at + 1).equals(".")) {
      at += 2;
      name.add(words.get(at));
    }
    int alias = word(at + 1).equals("AS") ? at + 2 : at + 1;
    boolean aliased =
        isName(alias) && !AFTER_FROM.contains(word(alias)) && !AFTER_TABLE.contains(word(alias));
    if (word(at + 1).equals("(") || (aliased && word(alias + 1).equals("("))) {
      // A function, or a table whose columns are given other names.
      unrepeatable.add(words.get(at));
    }
    tables.add(new TableUse(name, name(aliased ? alias : at), levels.size() == 1 && !outerJoined));
  }

  private boolean isUnrepeatable(int at) {
    String word = word(at);
    String next = word(at + 1);
    if (isName(at) && next.equals("(") && !SYNTAX.contains(keyword(at))) {
      // Some functions take the present time in place of a last argument that is left out.
      boolean complete =
          !word(at + 2).equals(")") && !(word.equals("STRFTIME") && word(at + 3).equals(")"));
      return !OVER_ROWS.contains(keyword(at)) && !(complete && SCALAR.contains(keyword(at)));
    }
    return switch (word) {
      case "WITH" -> !next.equals("TIME");
      case "FOR" -> levels.element().select || word(at - 1).equals("VALUE");
      // A bare name after IN stands for a whole table.
      case "IN" -> !next.equals("(");
      // A session variable, unless it is the operator @>.
      case "@" -> !next.equals(">");
      default ->
          UNREPEATABLE.contains(word)
              || EXECUTABLE_COMMENT.matcher(word).lookingAt()
              || (word.matches("(?s)(E?'|[\"$]).*") && PRESENT.matcher(word).matches());
    };
  }

  private boolean combinesRows(int at) {
    String word = keyword(at);
    return switch (word) {
      case "DISTINCT" -> !word(at + 1).equals("FROM");
      case "RIGHT", "FULL" -> isOuterJoin(at);
      default ->
          ACROSS_ROWS.contains(word) || (OVER_ROWS.contains(word) && word(at + 1).equals("("));
    };
  }

  private boolean isOuterJoin(int at) {
    return Stream.of("JOIN", "OUTER").anyMatch(word(at + 1)::equals);
  }

  private String word(int at) {
    return at < 0 || at >= words.size() ? "" : words.get(at).toUpperCase(Locale.ROOT);
  }

  /** After the dot of a qualifier, even a reserved word is only a name. */
  private String keyword(int at) {
    return word(at - 1).equals(".") && !word(at - 2).matches("\\d+") && isName(at) ? "" : word(at);
  }

  private boolean isName(int at) {
    return SqlLexer.isQuotedName(word(at)) || word(at).matches("[\\p{L}\\d_][\\p{L}\\d_$]*");
  }

  private String name(int at) {
    return SqlLexer.unquoted(word(at));
  }
}
