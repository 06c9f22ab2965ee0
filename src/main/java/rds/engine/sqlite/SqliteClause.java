package rds.engine.sqlite;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import rds.SqlLexer;
import rds.SqlLexer.Kind;

/**
 * A piece of a stored CREATE statement, for what no pragma tells.
 *
 * @param items its words, with whatever is in parentheses as one item
 */
record SqliteClause(SqlLexer lexer, List<String> items) {
  static SqliteClause of(SqlLexer lexer, String sql) {
    List<String> items = new ArrayList<>();
    int depth = 0;
    int start = 0;
    for (SqlLexer.Token token : lexer.tokens(sql)) {
      if (token.text().equals("(") && depth++ == 0) {
        start = token.start();
      } else if (token.text().equals(")") && --depth == 0) {
        items.add(sql.substring(start, token.end()));
      } else if (depth == 0 && token.kind() != Kind.SPACE && token.kind() != Kind.COMMENT) {
        items.add(token.text());
      }
    }
    return new SqliteClause(lexer, items);
  }

  /** The pieces between the commas in its first parentheses. */
  List<SqliteClause> list() {
    List<SqliteClause> pieces = new ArrayList<>();
    String inside =
        items.stream()
            .filter(item -> item.startsWith("("))
            .findFirst()
            .map(SqliteClause::inside)
            .orElse("");
    List<String> piece = new ArrayList<>();
    for (String item : of(lexer, inside).items()) {
      if (item.equals(",")) {
        pieces.add(new SqliteClause(lexer, piece));
        piece = new ArrayList<>();
      } else {
        piece.add(item);
      }
    }
    pieces.add(new SqliteClause(lexer, piece));
    return pieces;
  }

  /** The item at an index, or an empty one. */
  String at(int index) {
    return index >= 0 && index < items.size() ? items.get(index) : "";
  }

  boolean is(int index, String word) {
    return at(index).equalsIgnoreCase(word);
  }

  /** Where the word stands, each time. */
  List<Integer> places(String word) {
    List<Integer> places = new ArrayList<>();
    for (int i = 0; i < items.size(); i++) {
      if (is(i, word)) {
        places.add(i);
      }
    }
    return places;
  }

  Optional<String> after(String word) {
    return places(word).stream().findFirst().map(place -> at(place + 1));
  }

  /** The name that CONSTRAINT gives to what starts at this index; empty if there is none. */
  String constraintName(int index) {
    return is(index - 2, "CONSTRAINT") ? SqlLexer.unquoted(at(index - 1)) : "";
  }

  String sql(int from, int to) {
    return String.join(" ", items.subList(from, to));
  }

  private static String inside(String parenthesized) {
    return parenthesized.substring(1, parenthesized.length() - 1);
  }
}
