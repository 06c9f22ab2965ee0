package rds.engine.mysql;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import rds.Failure;
import rds.SqlLexer;
import rds.capture.ChangedKeys;
import rds.capture.ChangedKeys.KeyBatch;
import rds.capture.TrackedTable;
import rds.capture.log.DatabaseLog;
import rds.capture.log.LoggedTable;
import rds.database.Session;
import rds.database.SqlErrors;

/**
 * A table in the binary log. InnoDB logs no cascade, so the tables where one can start are watched
 * too.
 *
 * @param tables its own name, and then theirs
 */
record BinlogTable(
    TrackedTable table,
    String database,
    List<String> tables,
    List<BinlogColumn> key,
    List<Parent> parents)
    implements LoggedTable {

  private static final Pattern CASCADE =
      Pattern.compile("(?m)^  CONSTRAINT .* FOREIGN KEY .* ON (DELETE|UPDATE) (CASCADE|SET ).*");

  /**
   * A cascade's start.
   *
   * @param updated the columns whose change cascades
   */
  record Parent(String name, boolean deletes, List<Integer> updated) {
    boolean cascadesFrom(BinlogRow row) {
      return row.after() == null ? deletes : updated.stream().anyMatch(row::changes);
    }
  }

  /** A name as the log has it. */
  static String name(String database, String table) {
    return database + "\0" + table;
  }

  static String account(Session session) {
    String account = session.text("SELECT CURRENT_USER()");
    int at = account.lastIndexOf('@');
    return session.quote(account.substring(0, at)) + "@" + session.quote(account.substring(at + 1));
  }

  static BinlogTable read(Session session, String name, String quoted, List<String> key) {
    String own = SqlLexer.unquoted(quoted);
    List<List<String>> found =
        session.query(
            "SELECT table_schema, table_name, CONCAT_WS(' ', CURRENT_USER(), create_time) FROM information_schema.tables"
                + " WHERE table_schema = database() AND table_name = ? AND engine = 'InnoDB'",
            (r, n) -> List.of(r.getString(1), r.getString(2), r.getString(3)),
            own);
    if (found.isEmpty() && session.locate(name).isEmpty()) {
      throw Failure.wrong(LoggedTable.GONE);
    } else if (found.isEmpty() || !quoted.equals(session.quote(own))) {
      throw refusal("It is not an InnoDB table of the database that the URL names.");
    }
    String database = found.get(0).get(0);
    List<MySqlCascade> cascades = MySqlCascade.reaching(session, own);
    if (!cascades.stream().allMatch(MySqlCascade::local)) {
      throw refusal("Changes cascade to it from another database.");
    }
    Set<String> tables = new LinkedHashSet<>(List.of(own));
    cascades.forEach(cascade -> tables.add(cascade.parent()));
    tables.forEach(each -> requireAllCascades(session, database, each, cascades));
    List<BinlogColumn> columns = columns(session, own);
    MySqlLogState.Columns definitions = MySqlLogState.columns(session, own);
    return new BinlogTable(
        new TrackedTable(
            name, quoted, key, found.get(0).get(2) + definitions.text(), definitions.virtual()),
        database,
        List.copyOf(tables),
        key.stream().map(column -> keyColumn(column, columns)).toList(),
        cascades.stream().map(cascade -> parent(session, database, cascade)).toList());
  }

  /** The catalog shows foreign keys only to a login that has more than SELECT on the database. */
  private static void requireAllCascades(
      Session session, String database, String table, List<MySqlCascade> known) {
    try {
      String ddl =
          session
              .query("SHOW CREATE TABLE " + session.quote(table), (r, n) -> r.getString(2))
              .get(0);
      if (CASCADE.matcher(ddl).results().count()
          <= known.stream().filter(cascade -> cascade.child().equals(table)).count()) {
        return;
      }
    } catch (DataAccessException e) {
      if (!SqlErrors.isForbidden(e)) {
        throw e;
      }
    }
    throw DatabaseLog.lacking(
        List.of(
            "GRANT REFERENCES ON %s.* TO %s;"
                .formatted(session.quote(database), account(session))));
  }

  private static List<BinlogColumn> columns(Session session, String table) {
    return session.query(
        """
        SELECT column_name, ordinal_position - 1, data_type, column_type LIKE '% unsigned%',
          COALESCE(character_octet_length, datetime_precision, 0), character_set_name, collation_name
        FROM information_schema.columns WHERE table_schema = database() AND table_name = ?""",
        (r, n) ->
            new BinlogColumn(
                r.getString(1),
                r.getInt(2),
                r.getString(3),
                r.getBoolean(4),
                r.getLong(5),
                r.getString(6),
                r.getString(7)),
        table);
  }

  private static BinlogColumn keyColumn(String name, List<BinlogColumn> columns) {
    BinlogColumn column =
        columns.stream()
            .filter(each -> each.name().equals(name))
            .findFirst()
            .orElseThrow(() -> Failure.wrong("A column of its key is gone. Track it again."));
    if (!column.canBeKey()) {
      throw Failure.wrong(
          "The key column %s is of type %s, which RDS does not read from the log. Track it with --by triggers."
              .formatted(name, column.type()));
    }
    return column;
  }

  private static Parent parent(Session session, String database, MySqlCascade cascade) {
    List<Integer> updated =
        columns(session, cascade.parent()).stream()
            .filter(
                each ->
                    cascade.to().stream().anyMatch(session.quote(each.name())::equalsIgnoreCase))
            .map(BinlogColumn::index)
            .filter(any -> cascade.updates())
            .toList();
    return new Parent(name(database, cascade.parent()), cascade.deletes(), updated);
  }

  private static Failure refusal(String why) {
    return Failure.wrong(why + " Use <ChangedAt>, or let runs compare.");
  }

  @Override
  public List<String> names() {
    return tables.stream().map(each -> name(database, each)).toList();
  }

  /** The keys that a row of the table with this name changes here. Null stands for any. */
  List<@Nullable List<String>> keys(String name, BinlogRow row) {
    List<@Nullable List<String>> keys = new ArrayList<>(2);
    if (parents.stream().anyMatch(each -> each.name().equals(name) && each.cascadesFrom(row))) {
      keys.add(null);
    } else if (name.equals(name(database, tables.get(0)))) {
      BinlogRow.Image before = row.before();
      BinlogRow.Image after = row.after();
      if (before != null) {
        keys.add(key(column -> before));
      }
      if (after != null && (before == null || key.stream().anyMatch(c -> row.changes(c.index())))) {
        keys.add(key(column -> before == null || after.has(column.index()) ? after : before));
      }
    }
    return keys;
  }

  private @Nullable List<String> key(Function<BinlogColumn, BinlogRow.Image> images) {
    List<String> literals = new ArrayList<>(key.size());
    for (BinlogColumn column : key) {
      String literal = column.literal(images.apply(column).value(column.index()));
      if (literal == null) {
        return null;
      }
      literals.add(literal);
    }
    return literals;
  }

  /** Whether DDL that was run in this database may concern one of the tables. */
  boolean mayBeNamedIn(String current, String sql) {
    boolean named = mayContain(sql, database);
    return (named && (mayContain(sql, "database") || mayContain(sql, "schema")))
        || ((named || current.equalsIgnoreCase(database))
            && tables.stream().anyMatch(each -> mayContain(sql, each)));
  }

  /** A client may have written other characters in any encoding. */
  private static boolean mayContain(String sql, String name) {
    return !name.matches("[\\w -]+")
        || Pattern.compile("(?i)(?<![a-z_])(" + name + ")(?!\\w)").matcher(sql).find();
  }

  /** MariaDB turns a longer list into a subquery, which it may not look up by index. */
  @Override
  public int batchSize() {
    return 900 / Math.max(1, key.size());
  }

  @Override
  public KeyBatch batch(List<List<String>> keys) {
    String first =
        IntStream.range(0, key.size())
            .mapToObj(i -> keys.get(0).get(i) + " AS " + ChangedKeys.column(i))
            .collect(joining(", "));
    List<String> rows = keys.stream().map(each -> String.join(", ", each)).toList();
    return new KeyBatch(
        keys.size(),
        Stream.concat(Stream.of(first), rows.stream().skip(1))
            .collect(joining(" UNION ALL SELECT ", "(SELECT ", ") rds_keys")),
        columns ->
            "(%s) IN ((%s))".formatted(String.join(", ", columns), String.join("), (", rows)));
  }
}
