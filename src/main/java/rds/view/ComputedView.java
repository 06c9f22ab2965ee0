package rds.view;

import static java.util.stream.Collectors.joining;

import java.util.List;
import rds.database.Ddl;
import rds.database.Session;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.value.ValueType.Kind;

/**
 * The SQL of a view that a query computes. Its rows have no key and may repeat, so a refresh pairs
 * each stored row with an equal fresh one, and writes only those that are left over.
 */
enum ComputedView {
  POSTGRES("ctid"),

  SQLITE("_rowid_") {
    @Override
    String exact(List<TableColumn> columns) {
      return columns.stream()
          .map(column -> "quote(" + column.sql() + ")")
          .collect(joining(" || ',' || "));
    }
  },

  /** Its rows have no id of their own, and a server may insist on a primary key. */
  MYSQL(TableTasks.NUMBER) {
    private static final String KEY = TableTasks.NUMBER + " BIGINT AUTO_INCREMENT PRIMARY KEY";

    @Override
    void create(Session session, String name, String query) {
      session.define(
          "CREATE TABLE %s (%s INVISIBLE) SELECT * FROM (%s\n) rds_q LIMIT 0"
              .formatted(session.quote(name), KEY, query));
    }

    /** A digest, since MySQL sorts by the start of a long text. A FLOAT's own text is rounded. */
    @Override
    String exact(List<TableColumn> columns) {
      return columns.stream()
          .map(column -> column.sql() + (column.type().kind() == Kind.FLOAT ? " + 0e0" : ""))
          .map("IFNULL(SHA2(CAST(%s AS BINARY), 256), '-')"::formatted)
          .collect(joining(", ", "SHA2(CONCAT(", "), 256)"));
    }

    @Override
    String createFresh() {
      return "CREATE TEMPORARY TABLE %s (%s)".formatted(FRESH, KEY);
    }

    @Override
    String dropFresh() {
      return "DROP TEMPORARY TABLE " + FRESH;
    }

    @Override
    String delete(Table view, String ids) {
      return "DELETE %s FROM (%s) rds_gone JOIN %1$s ON %1$s.%s = rds_gone.rds_id"
          .formatted(view.sql(), ids, TableTasks.NUMBER);
    }
  },

  /** Where no table is tracked, and no temporary one can be had, all rows are written anew. */
  STANDARD("") {
    @Override
    List<String> refresh(Table view, String query) {
      return List.of("DELETE FROM " + view.sql(), fill(view, query));
    }
  };

  private static final String FRESH = "rds_fresh";

  private final String rowId;

  ComputedView(String rowId) {
    this.rowId = rowId;
  }

  static ComputedView of(Session session) {
    return switch (session.product().replaceFirst(" .*", "")) {
      case "PostgreSQL" -> POSTGRES;
      case "MariaDB", "MySQL" -> MYSQL;
      case "SQLite" -> SQLITE;
      default -> STANDARD;
    };
  }

  /** Makes the view's table, with no rows. */
  void create(Session session, String name, String query) {
    new Ddl(session).createEmpty(name, query);
  }

  /** The statement that adds all of the query's rows. */
  static String fill(Table view, String query) {
    return insert(view.sql(), view, query);
  }

  /** The statements that make the view equal to its query, which they run once. */
  List<String> refresh(Table view, String query) {
    String names = names(columns(view));
    String exact = exact(columns(view));
    return List.of(
        "%s AS SELECT %s FROM %s LIMIT 0".formatted(createFresh(), names, view.sql()),
        insert(FRESH, view, query + "\n"),
        delete(view, unpaired(rowId + " AS rds_id", "rds_id", exact, view.sql(), FRESH)),
        fill(view, unpaired(names, names, exact, FRESH, view.sql())),
        dropFresh());
  }

  /** An expression that is equal for two rows only if every value is, whatever the collation. */
  String exact(List<TableColumn> columns) {
    return "CAST(ROW(%s) AS TEXT) COLLATE \"C\"".formatted(names(columns));
  }

  String createFresh() {
    return "CREATE TEMPORARY TABLE " + FRESH;
  }

  String dropFresh() {
    return "DROP TABLE " + FRESH;
  }

  String delete(Table view, String ids) {
    return "DELETE FROM %s WHERE %s IN (%s)".formatted(view.sql(), rowId, ids);
  }

  /**
   * Selects from the rows of one table that are left once each row of the other has taken an equal
   * one. Among equal rows the other's come first and count down, and then these count up.
   */
  private static String unpaired(
      String carried, String selected, String exact, String table, String other) {
    return """
        SELECT %5$s FROM (
                SELECT rds_both.*, SUM(rds_sign) OVER (PARTITION BY rds_exact ORDER BY rds_sign ROWS UNBOUNDED PRECEDING) AS rds_surplus
                FROM (SELECT %1$s, %2$s AS rds_exact, 1 AS rds_sign FROM %3$s
                  UNION ALL SELECT %1$s, %2$s, -1 FROM %4$s) rds_both
              ) rds_counted WHERE rds_surplus > 0"""
        .formatted(carried, exact, table, other, selected);
  }

  private static String insert(String into, Table view, String query) {
    return "INSERT INTO %s (%s) %s".formatted(into, names(columns(view)), query);
  }

  private static List<TableColumn> columns(Table view) {
    return view.columns().stream()
        .filter(column -> !view.primaryKey().contains(column.name()))
        .toList();
  }

  private static String names(List<TableColumn> columns) {
    return columns.stream().map(TableColumn::sql).collect(joining(", "));
  }
}
