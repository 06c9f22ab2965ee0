package rds.database;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.dao.DataAccessException;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.value.Column;
import rds.value.ValueType;
import rds.value.Widening;

/** Creates tables, and adds and widens columns. It never drops or narrows. */
public final class Ddl {
  /** The types that mean no more than their limits, as an enum, a domain or money does. */
  private static final Pattern PLAIN_TYPE =
      Pattern.compile(
          "(?i)((n|bp)?(var)?char(acter)?|(tiny|small|medium|big)?int(eger|\\d)?|numeric|number|decimal\\w*"
              + "|real|float\\d?|date(time)?|time(stamp(tz)?)?|(var)?binary)\\b");

  private static final Pattern DECIMAL = Pattern.compile("\\((\\d+), (\\d+)\\)");

  private final Session session;

  public Ddl(Session session) {
    this.session = session;
  }

  /** The first {@code keys} columns become the primary key. */
  public void createTable(String written, List<Column> columns, int keys) {
    StringJoiner parts = new StringJoiner(", ");
    for (int i = 0; i < columns.size(); i++) {
      parts.add(declare(columns.get(i), new TypeMap.Use(i < keys ? keys : 0, columns.size())));
    }
    parts.add(
        columns.stream()
            .limit(keys)
            .map(key -> session.quote(natural(key.name())))
            .collect(joining(", ", "PRIMARY KEY (", ")")));
    session.define("CREATE TABLE %s (%s)".formatted(sql(written), parts));
  }

  /** A table with a query's columns, and no rows. */
  public void createEmpty(String written, String query) {
    session.define(
        "CREATE TABLE %s AS %s".formatted(sql(written), session.dialect().noRowsOf(query)));
  }

  /** The name as this engine would store it, if it were written without quotes. */
  public String unquoted(String name) {
    return !name.matches("[A-Za-z_]\\w*")
        ? name
        : session.call(
            c ->
                c.getMetaData().storesUpperCaseIdentifiers()
                    ? name.toUpperCase(Locale.ROOT)
                    : c.getMetaData().storesLowerCaseIdentifiers()
                        ? name.toLowerCase(Locale.ROOT)
                        : name);
  }

  private String sql(String written) {
    session.dialect().checkWritable();
    Catalog.Name name = session.catalog().split(written);
    return session.catalog().sql(new Catalog.Name(name.schema(), natural(name.table())));
  }

  public void addColumn(Table table, Column column) {
    session.dialect().checkWritable();
    String definition = declare(column, new TypeMap.Use(0, table.columns().size() + 1));
    session.define("ALTER TABLE %s ADD %s".formatted(table.sql(), definition));
  }

  /**
   * The type that a column needs for these values, if its own is narrower than the engine allows.
   */
  public Optional<String> widerType(Table table, TableColumn column, ValueType incoming) {
    int keys =
        table.indexes().stream()
            .filter(index -> index.columns().contains(column.name()))
            .mapToInt(index -> index.columns().size())
            .max()
            .orElse(0);
    Function<ValueType, String> declare =
        type ->
            session.dialect().types().declare(type, new TypeMap.Use(keys, table.columns().size()));
    return Widening.of(column.type(), incoming)
        .filter(any -> column.fill() != TableColumn.Fill.COMPUTED)
        .filter(any -> PLAIN_TYPE.matcher(column.declared()).lookingAt())
        // The column may already have the nearest type that the engine has.
        .filter(any -> !declare.apply(incoming).equalsIgnoreCase(column.declared()))
        .map(declare)
        .filter(type -> !type.contains("(") || !type.equals(declare.apply(column.type())))
        .filter(type -> !narrows(type, column));
  }

  /** Where decimals have limits, the widest may lack digits that the column has, or be a text. */
  private static boolean narrows(String type, TableColumn column) {
    Matcher limits = DECIMAL.matcher(type);
    return limits.find()
        ? !Widening.holds(
            Integer.parseInt(limits.group(1)), Integer.parseInt(limits.group(2)), column.type())
        : type.endsWith("TEXT") && !column.type().isText();
  }

  /** Gives a column its {@link #widerType}, or else says why the database will not. */
  public Optional<String> widen(Table table, TableColumn column, String type) {
    session.dialect().checkWritable();
    Runnable alter =
        () -> {
          try {
            session.dialect().alterType(table, column, type);
          } catch (DataAccessException e) {
            if (SqlErrors.isPassing(e)) {
              throw e;
            }
            throw new RowsRefused(SqlErrors.text(SqlErrors.cause(e)));
          }
        };
    if (!session.dialect().ddlCommits()) {
      return session.attempt(alter);
    }
    try {
      alter.run();
      return Optional.empty();
    } catch (RowsRefused e) {
      return Optional.of(e.getMessage());
    }
  }

  private String declare(Column column, TypeMap.Use use) {
    return session.quote(natural(column.name()))
        + " "
        + session.dialect().types().declare(column.type(), use)
        + (use.isKey() ? " NOT NULL" : "");
  }

  /** A name in one letter case takes the engine's own, so that users need not quote it. */
  private String natural(String name) {
    return name.matches("[a-z_][a-z0-9_]*|[A-Z_][A-Z0-9_]*") ? unquoted(name) : name;
  }
}
