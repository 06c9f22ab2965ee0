package rds.database;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import rds.value.Column;

/** Creates tables and adds columns. It never drops or narrows. */
public final class Ddl {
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
    session.dialect().checkWritable(session);
    Catalog.Name name = session.catalog().split(written);
    return session.catalog().sql(new Catalog.Name(name.schema(), natural(name.table())));
  }

  public void addColumn(Table table, Column column) {
    session.dialect().checkWritable(session);
    String definition = declare(column, new TypeMap.Use(0, table.columns().size() + 1));
    session.define("ALTER TABLE %s ADD %s".formatted(table.sql(), definition));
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
