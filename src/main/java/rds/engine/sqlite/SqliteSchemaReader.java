package rds.engine.sqlite;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowCallbackHandler;
import rds.SqlLexer;
import rds.database.Session;
import rds.database.schema.ForeignKey.Timing;
import rds.schema.ColumnDefinition;
import rds.schema.ColumnDefinition.Automatic;
import rds.schema.ColumnDefinition.Default;
import rds.schema.ColumnDefinition.Generated;
import rds.schema.ColumnDefinition.Identity;
import rds.schema.ForeignKeyDefinition;
import rds.schema.ForeignKeyDefinition.Rule;
import rds.schema.IndexDefinition;
import rds.schema.IndexDefinition.Kind;
import rds.schema.IndexDefinition.Part;
import rds.schema.ObjectName;
import rds.schema.TableDefinition.Check;
import rds.schema.expression.Expression;
import rds.schema.expression.ExpressionParser;
import rds.schema.read.SchemaReader;
import rds.schema.read.TableDraft;

/** Reads SQLite's pragmas, and from its stored statements the expressions and names. */
final class SqliteSchemaReader extends SchemaReader {
  private static final String TABLES =
      "WITH t AS MATERIALIZED (SELECT name AS tab, wr, strict FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND name NOT GLOB 'sqlite_*') ";

  private final SqlLexer lexer;
  private final ExpressionParser parser;

  /** By table, its columns' definitions in order, and then its constraints. */
  private final Map<String, List<SqliteClause>> clauses = new HashMap<>();

  /** By name, the statement of each table and index. */
  private final Map<String, String> statements = new HashMap<>();

  private final Map<String, String> tablesByLowerName = new HashMap<>();
  private final Map<List<String>, String> collations = new HashMap<>();

  SqliteSchemaReader(Session session) {
    super(session, "sqlite");
    // A statement is split into items and joined again, which must keep these whole.
    this.lexer =
        session
            .dialect()
            .lexer()
            .with(
                SqlLexer.Kind.WORD,
                "[xX]'\\p{XDigit}*+'",
                "[\\d.]++(?:[eE][+-]?\\d++)?(?![\\w$])",
                "[\\w$\\P{ASCII}]++")
            .with(SqlLexer.Kind.SIGN, "->>?|[<>=!|]{2}");
    this.parser =
        new ExpressionParser(session.dialect().lexer(), quoted -> quoted.replace("''", "'"));
  }

  @Override
  protected void readCatalog() {
    each(
        "SELECT type, name, tbl_name, sql FROM sqlite_master WHERE sql IS NOT NULL ORDER BY 1, 2",
        r -> {
          ObjectName owner = new ObjectName(null, r.getString(3));
          if (r.getString(1).equals("trigger")) {
            omit("trigger", r.getString(2), owner);
          } else if (r.getString(1).equals("view")) {
            omit("view", owner);
          } else if (r.getString(4).startsWith("CREATE VIRTUAL")) {
            omit("virtual table", owner);
          } else {
            statements.put(r.getString(2), r.getString(4));
          }
        });
    each(
        TABLES + "SELECT tab, wr, strict FROM t ORDER BY 1",
        r -> {
          String name = r.getString(1);
          TableDraft table = add(new ObjectName(null, name));
          tablesByLowerName.put(name.toLowerCase(Locale.ROOT), name);
          clauses.put(name, statement(name).list());
          if (r.getBoolean(2)) {
            table.options.add("WITHOUT ROWID");
          }
          if (r.getBoolean(3)) {
            table.options.add("STRICT");
          }
        });
    readColumns();
    clauses.forEach((name, its) -> its.forEach(clause -> readChecks(table(name), clause)));
    readIndexes();
    readForeignKeys();
  }

  /** A column that declares no type takes that of its first values. */
  @Override
  protected @Nullable String typeKey(ColumnDefinition column) {
    return column.declared().matches("(?i)|ANY") ? null : column.declared();
  }

  private void readColumns() {
    each(
        TABLES
            + """
            SELECT tab, cid, name, type, "notnull", dflt_value, hidden,
              pk = 1 AND NOT EXISTS (SELECT 1 FROM pragma_index_list(tab) WHERE origin = 'pk')
            FROM t JOIN pragma_table_xinfo(tab) ORDER BY tab, cid""",
        r -> {
          String name = r.getString(1);
          TableDraft table = table(name);
          List<SqliteClause> all = requireNonNull(clauses.get(name));
          SqliteClause clause = all.get(r.getInt(2));
          String column = r.getString(3);
          String given = r.getString(6);
          int hidden = r.getInt(7);
          boolean rowId = r.getBoolean(8);
          String collation =
              clause
                  .after("COLLATE")
                  .map(it -> SqlLexer.unquoted(it).toUpperCase(Locale.ROOT))
                  .orElse(null);
          collations.put(List.of(name, column), requireNonNullElse(collation, "BINARY"));
          table.addColumn(
              column,
              r.getString(4),
              collation,
              !r.getBoolean(5),
              () -> rowId ? identity(name) : automatic(table, clause, given, hidden));
          if (rowId) {
            table.indexes.add(IndexDefinition.of("", Kind.PRIMARY_KEY, List.of(Part.of(column))));
          }
        });
  }

  private Identity identity(String table) {
    boolean neverReused =
        lexer.tokens(statements.getOrDefault(table, "")).stream()
            .anyMatch(token -> token.text().equalsIgnoreCase("AUTOINCREMENT"));
    return new Identity(neverReused ? Identity.Kind.SERIAL : Identity.Kind.BY_DEFAULT, null);
  }

  private @Nullable Automatic automatic(
      TableDraft table, SqliteClause clause, @Nullable String given, int hidden) {
    if (hidden > 1) {
      return new Generated(
          parser.parse(clause.after("AS").orElse(""), table.columns()), hidden == 3);
    }
    if (given == null) {
      return null;
    }
    Expression value = parser.parse(given, Set.of());
    // As a default, a name is a string.
    boolean name = value instanceof Expression.Unreadable && lexer.tokens(given).size() == 1;
    return new Default(name ? new Expression.Text(SqlLexer.unquoted(given)) : value, null);
  }

  private void readChecks(TableDraft table, SqliteClause clause) {
    for (int place : clause.places("CHECK")) {
      table.checks.add(
          new Check(
              clause.constraintName(place),
              parser.parse(clause.at(place + 1), table.columns()),
              true));
    }
  }

  private void readIndexes() {
    Map<String, IndexDefinition> indexes = new HashMap<>();
    each(
        TABLES
            + """
            SELECT tab, l.name, l."unique", origin, seqno, x.name, x."desc", upper(coll)
            FROM t JOIN pragma_index_list(tab) l JOIN pragma_index_xinfo(l.name) x
            WHERE x."key" AND l.name NOT GLOB 'rds_*' ORDER BY tab, l.name, seqno""",
        r -> {
          TableDraft table = table(r.getString(1));
          IndexDefinition index = indexes.get(r.getString(2));
          if (index == null) {
            index = index(table, r);
            indexes.put(r.getString(2), index);
            table.indexes.add(index);
          }
          String column = r.getString(6);
          String usual =
              column == null ? "BINARY" : collations.get(List.of(r.getString(1), column));
          index
              .parts()
              .add(
                  new Part(
                      column != null
                          ? new Expression.ColumnName(column)
                          : part(table, statement(r.getString(2)).list().get(r.getInt(5))),
                      r.getBoolean(7),
                      false,
                      0,
                      r.getString(8).equals(usual) ? null : r.getString(8),
                      null));
        });
  }

  private IndexDefinition index(TableDraft table, ResultSet r) throws SQLException {
    String origin = r.getString(4);
    if (!origin.equals("c")) {
      return IndexDefinition.of(
          "", origin.equals("pk") ? Kind.PRIMARY_KEY : Kind.UNIQUE_CONSTRAINT, new ArrayList<>());
    }
    SqliteClause statement = statement(r.getString(2));
    Expression where =
        statement.places("WHERE").stream()
            .findFirst()
            .map(
                place ->
                    parser.parse(
                        statement.sql(place + 1, statement.items().size()), table.columns()))
            .orElse(null);
    return new IndexDefinition(
        r.getString(2),
        r.getBoolean(3) ? Kind.UNIQUE_INDEX : Kind.INDEX,
        new ArrayList<>(),
        List.of(),
        where,
        null,
        Timing.IMMEDIATE,
        false);
  }

  private Expression part(TableDraft table, SqliteClause part) {
    int end = part.items().size();
    end -= part.is(end - 1, "ASC") || part.is(end - 1, "DESC") ? 1 : 0;
    end -= part.is(end - 2, "COLLATE") ? 2 : 0;
    return parser.parse(part.sql(0, end), table.columns());
  }

  /** The pragma numbers a table's keys from the last to the first. */
  private void readForeignKeys() {
    Map<List<Object>, ForeignKeyDefinition> keys = new HashMap<>();
    each(
        TABLES
            + """
            SELECT tab, id, k."table", on_delete, on_update, "from",
              (SELECT name FROM pragma_table_xinfo(k."table") WHERE ifnull(name = k."to" COLLATE NOCASE, pk = k.seq + 1))
            FROM t JOIN pragma_foreign_key_list(tab) k ORDER BY tab, id DESC, seq""",
        r -> {
          List<Object> id = List.of(r.getString(1), r.getInt(2));
          ForeignKeyDefinition key = keys.get(id);
          if (key == null) {
            TableDraft table = table(r.getString(1));
            key = foreignKey(r, table.foreignKeys.size());
            keys.put(id, key);
            table.foreignKeys.add(key);
          }
          key.columns().add(r.getString(6));
          key.parentColumns().add(requireNonNullElse(r.getString(7), ""));
        });
  }

  private ForeignKeyDefinition foreignKey(ResultSet r, int number) throws SQLException {
    String name = "";
    Timing timing = Timing.IMMEDIATE;
    int seen = 0;
    for (SqliteClause clause : requireNonNull(clauses.get(r.getString(1)))) {
      for (int place : clause.places("REFERENCES")) {
        if (seen++ == number) {
          name = clause.constraintName(clause.is(place - 3, "FOREIGN") ? place - 3 : place);
          boolean deferred =
              clause.places("DEFERRED").stream()
                  .anyMatch(at -> at > place && !clause.is(at - 3, "NOT"));
          timing = deferred ? Timing.DEFERRED : timing;
        }
      }
    }
    String parent =
        tablesByLowerName.getOrDefault(r.getString(3).toLowerCase(Locale.ROOT), r.getString(3));
    return new ForeignKeyDefinition(
        name,
        new ArrayList<>(),
        new ObjectName(null, parent),
        new ArrayList<>(),
        Rule.named(r.getString(4)),
        Rule.named(r.getString(5)),
        timing,
        false,
        true);
  }

  private SqliteClause statement(String name) {
    return SqliteClause.of(lexer, statements.getOrDefault(name, ""));
  }

  private void each(String query, RowCallbackHandler handler) {
    session.jdbc().query(query, handler);
  }
}
