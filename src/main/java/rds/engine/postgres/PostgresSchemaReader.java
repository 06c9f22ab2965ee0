package rds.engine.postgres;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static rds.engine.postgres.PostgresCatalogRows.name;
import static rds.engine.postgres.PostgresCatalogRows.texts;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import rds.database.Session;
import rds.database.schema.ForeignKey.Timing;
import rds.schema.ColumnDefinition;
import rds.schema.ColumnDefinition.Default;
import rds.schema.ColumnDefinition.Generated;
import rds.schema.ColumnDefinition.Identity;
import rds.schema.DatabaseDefinition;
import rds.schema.ForeignKeyDefinition;
import rds.schema.ForeignKeyDefinition.Rule;
import rds.schema.IndexDefinition;
import rds.schema.ObjectName;
import rds.schema.TableDefinition.Check;
import rds.schema.UserType;
import rds.schema.expression.Expression;
import rds.schema.expression.ExpressionParser;
import rds.schema.read.SchemaReader;
import rds.schema.read.TableDraft;

/** Reads PostgreSQL's catalogs. What belongs to an extension is not the user's. */
final class PostgresSchemaReader extends SchemaReader {
  private static final ExpressionParser PARSER = ExpressionParser.STANDARD;
  private static final Pattern BOUNDS =
      Pattern.compile(
          "(?s)FOR VALUES (?:FROM \\(((?:[^')]++|'[^']*+')*+)\\) TO|IN|WITH) \\((.*)\\)");
  private static final Pattern PARTITION_KEY = Pattern.compile("(?s)(\\w+) \\((.*)\\)");
  private static final List<Timing> TIMINGS = List.of(Timing.values());

  /** The names of a constraint's columns, in its order. */
  private static final String NAMES =
      "ARRAY(SELECT attname::text FROM unnest(%s) WITH ORDINALITY k(num, place) JOIN pg_attribute ON attrelid = %s AND attnum = num ORDER BY place)";

  private final PostgresCatalogRows rows;

  PostgresSchemaReader(Session session) {
    super(session, "postgresql");
    this.rows = new PostgresCatalogRows(session);
  }

  /** With only the default schema on the path, every name in any other is shown with its schema. */
  @Override
  public DatabaseDefinition readAll() {
    // The planner overrates these queries, and would spend half a second on compiling them.
    String path =
        session.text("SELECT current_setting('search_path'), set_config('jit', 'off', true)");
    session.text(
        "SELECT set_config('search_path', coalesce(quote_ident(current_schema()), ''), true)");
    DatabaseDefinition definition = super.readAll();
    session.text("SELECT set_config('search_path', ?, true)", path);
    return definition;
  }

  @Override
  protected void readCatalog() {
    extensions.addAll(
        session.texts("SELECT extname FROM pg_extension WHERE extname <> 'plpgsql' ORDER BY oid"));
    readTables();
    readColumns();
    readPartitions();
    readIndexes();
    readConstraints();
    readTypes();
    PostgresSequences.readFree(rows, sequences::add, unread -> omit("sequence", unread));
    readOmissions();
  }

  /** It needs no right on the table, and takes no lock. The types are the server's own words. */
  @Override
  protected String probe(ObjectName table, List<ColumnDefinition> columns) {
    return "SELECT "
        + columns.stream().map(column -> "NULL::" + column.declared()).collect(joining(", "));
  }

  private void readTables() {
    rows.each(
        """
        SELECT home, relname, c.oid, relkind FROM pg_class c JOIN n ON n.oid = relnamespace
        WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND c.oid NOT IN (TABLE foreign_object)
        ORDER BY home NULLS FIRST, relname""",
        r -> {
          switch (r.getString(4)) {
            case "v" -> omit("view", name(r, 1));
            case "m" -> omit("materialized view", name(r, 1));
            case "f" -> omit("foreign table", name(r, 1));
            default -> rows.drafts.put(r.getLong(3), add(name(r, 1)));
          }
        });
  }

  /** A login that may read only some columns sees a table of just those. */
  private void readColumns() {
    rows.ofTables(
        """
        SELECT attrelid, attname, format_type(atttypid, atttypmod),
          (SELECT collname FROM pg_collation WHERE oid = attcollation AND attcollation <> typcollation),
          attnotnull, pg_get_expr(adbin, adrelid), attgenerated, attidentity,
          nullif(sn.nspname, current_schema()), s.relname, format_type(seqtypid, NULL), seqstart, seqincrement, seqmin, seqmax, seqcycle,
          EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = s.oid AND refobjid = attrelid AND refobjsubid = attnum)
        FROM pg_class c JOIN n ON n.oid = c.relnamespace JOIN pg_attribute ON attrelid = c.oid JOIN pg_type t ON t.oid = atttypid
          LEFT JOIN pg_attrdef d ON adrelid = attrelid AND adnum = attnum
          LEFT JOIN pg_sequence ON seqrelid = CASE
            WHEN attidentity <> '' THEN (SELECT min(objid) FROM pg_depend WHERE refclassid = 'pg_class'::regclass
              AND refobjid = attrelid AND refobjsubid = attnum AND classid = 'pg_class'::regclass AND deptype = 'i')
            WHEN pg_get_expr(adbin, adrelid) ~ %s THEN (SELECT min(refobjid) FROM pg_depend
              WHERE classid = 'pg_attrdef'::regclass AND objid = d.oid AND refobjid <> attrelid) END
          LEFT JOIN pg_class s ON s.oid = seqrelid LEFT JOIN pg_namespace sn ON sn.oid = s.relnamespace
        WHERE c.relkind IN ('r', 'p') AND attnum > 0 AND NOT attisdropped
          AND (has_column_privilege(attrelid, attnum, 'SELECT') OR NOT has_any_column_privilege(attrelid, 'SELECT'))
        ORDER BY attrelid, attnum"""
            .formatted(PostgresSequences.COUNTER),
        (table, r) -> {
          String expression = r.getString(6);
          String generated = r.getString(7);
          Identity identity = r.getString(10) == null ? null : identity(r);
          table.addColumn(
              r.getString(2),
              r.getString(3),
              r.getString(4),
              !r.getBoolean(5),
              () -> {
                if (identity != null || expression == null) {
                  return identity;
                }
                Expression value = PARSER.parse(expression, table.columns());
                return generated.isEmpty()
                    ? new Default(value, null)
                    : new Generated(value, generated.equals("s"));
              });
        });
  }

  private static Identity identity(ResultSet r) throws SQLException {
    Identity.Kind kind =
        switch (r.getString(8)) {
          case "a" -> Identity.Kind.ALWAYS;
          case "d" -> Identity.Kind.BY_DEFAULT;
          default -> r.getBoolean(17) ? Identity.Kind.SERIAL : Identity.Kind.SHARED;
        };
    return new Identity(kind, PostgresSequences.read(r, 9));
  }

  private void readPartitions() {
    rows.ofTables(
        """
        SELECT c.oid, pg_get_partkeydef(c.oid), inhparent, pg_get_expr(relpartbound, c.oid)
        FROM pg_class c LEFT JOIN pg_inherits ON inhrelid = c.oid
        WHERE relkind = 'p' OR relkind = 'r' AND inhparent IS NOT NULL ORDER BY relname""",
        (table, r) -> {
          Matcher key = PARTITION_KEY.matcher(requireNonNullElse(r.getString(2), ""));
          if (key.matches()) {
            table.partitionBy(key.group(1), PARSER.parseList(key.group(2), table.columns()));
          }
          TableDraft parent = rows.drafts.get(r.getLong(3));
          String bounds = r.getString(4);
          if (parent != null && bounds == null) {
            omit("inheritance", null, table.name);
          } else if (parent != null) {
            Matcher values =
                BOUNDS.matcher(
                    bounds.replaceFirst(
                        "^(FOR VALUES WITH \\()modulus (\\d+), remainder", "$1$2,"));
            boolean bounded = values.matches();
            parent.addPartition(
                table,
                PARSER.parseList(bounded ? requireNonNullElse(values.group(1), "") : "", Set.of()),
                PARSER.parseList(bounded ? values.group(2) : "", Set.of()));
          }
        });
  }

  /** An index that a partition has from its parent comes with the parent's. */
  private void readIndexes() {
    Map<Long, IndexDefinition> indexes = new HashMap<>();
    rows.ofTables(
        """
        SELECT indrelid, indexrelid, c.relname, coalesce(contype::text, ''), indisunique, pg_get_expr(indpred, indrelid), nullif(amname, 'btree'),
          coalesce(condeferrable::int + condeferred::int, 0), coalesce((to_jsonb(i) ->> 'indnullsnotdistinct')::boolean, false),
          k >= indnkeyatts, attname, CASE WHEN attname IS NULL THEN pg_get_indexdef(indexrelid, k + 1, false) END, indoption[k],
          (SELECT collname FROM pg_collation WHERE oid = indcollation[k] AND oid <> coalesce(attcollation, 100)),
          (SELECT opcname FROM pg_opclass WHERE oid = indclass[k] AND NOT opcdefault)
        FROM pg_index i JOIN pg_class c ON c.oid = indexrelid JOIN n ON n.oid = c.relnamespace JOIN pg_am m ON m.oid = c.relam
          LEFT JOIN pg_constraint ON conrelid = indrelid AND conindid = indexrelid AND contype IN ('p', 'u', 'x')
          CROSS JOIN generate_series(0, indnatts - 1) k LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[k]
        WHERE indisvalid AND NOT c.relispartition AND contype IS DISTINCT FROM 'x' AND c.relname !~* '^rds_' ORDER BY c.relname, k""",
        (table, r) -> {
          IndexDefinition index = indexes.get(r.getLong(2));
          if (index == null) {
            index = index(table, r);
            indexes.put(r.getLong(2), index);
            table.indexes.add(index);
          }
          String column = r.getString(11);
          int option = r.getInt(13);
          if (r.getBoolean(10)) {
            index.included().add(column);
          } else {
            index
                .parts()
                .add(
                    new IndexDefinition.Part(
                        column != null
                            ? new Expression.ColumnName(column)
                            : parse(r.getString(12), table),
                        (option & 1) != 0,
                        option == 1 || option == 2,
                        0,
                        r.getString(14),
                        r.getString(15)));
          }
        });
  }

  private static IndexDefinition index(TableDraft table, ResultSet r) throws SQLException {
    IndexDefinition.Kind kind =
        switch (r.getString(4)) {
          case "p" -> IndexDefinition.Kind.PRIMARY_KEY;
          case "u" -> IndexDefinition.Kind.UNIQUE_CONSTRAINT;
          default ->
              r.getBoolean(5) ? IndexDefinition.Kind.UNIQUE_INDEX : IndexDefinition.Kind.INDEX;
        };
    return new IndexDefinition(
        r.getString(3),
        kind,
        new ArrayList<>(),
        new ArrayList<>(),
        r.getString(6) == null ? null : parse(r.getString(6), table),
        r.getString(7),
        TIMINGS.get(r.getInt(8)),
        r.getBoolean(9));
  }

  private void readConstraints() {
    rows.ofTables(
        """
        SELECT conrelid, conname, contype, convalidated, pg_get_expr(conbin, conrelid), %s, nullif(pn.nspname, current_schema()), p.relname, %s,
          confdeltype, confupdtype, condeferrable::int + condeferred::int, confmatchtype = 'f', to_jsonb(k) ->> 'confdelsetcols'
        FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid JOIN n ON n.oid = c.relnamespace
          LEFT JOIN pg_class p ON p.oid = confrelid LEFT JOIN pg_namespace pn ON pn.oid = p.relnamespace
        WHERE contype IN ('c', 'f', 'x') AND conparentid = 0 AND (conislocal OR NOT c.relispartition) ORDER BY conname"""
            .formatted(
                NAMES.formatted("conkey", "conrelid"), NAMES.formatted("confkey", "confrelid")),
        (table, r) -> {
          String name = r.getString(2);
          if (r.getString(3).equals("c")) {
            table.checks.add(new Check(name, parse(r.getString(5), table), r.getBoolean(4)));
          } else if (r.getString(3).equals("x") || r.getString(14) != null) {
            omit("constraint", name, table.name);
          } else {
            table.foreignKeys.add(
                new ForeignKeyDefinition(
                    name,
                    texts(r, 6),
                    name(r, 7),
                    texts(r, 9),
                    rule(r.getString(10)),
                    rule(r.getString(11)),
                    TIMINGS.get(r.getInt(12)),
                    r.getBoolean(13),
                    r.getBoolean(4)));
          }
        });
  }

  private static Rule rule(String code) {
    return switch (code) {
      case "r" -> Rule.RESTRICT;
      case "c" -> Rule.CASCADE;
      case "n" -> Rule.SET_NULL;
      case "d" -> Rule.SET_DEFAULT;
      default -> Rule.NO_ACTION;
    };
  }

  /** A type is younger than those that it uses. */
  private void readTypes() {
    rows.each(
        """
        SELECT home, typname, format_type(t.oid, NULL), typtype = 'e',
          ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder),
          format_type(typbasetype, typtypmod), (SELECT collname FROM pg_collation WHERE oid = typcollation AND oid <> 100),
          typnotnull, pg_get_expr(typdefaultbin, 0),
          ARRAY(SELECT unnest(ARRAY[conname::text COLLATE "C", pg_get_expr(conbin, 0)]) FROM (SELECT * FROM pg_constraint
            WHERE contypid = t.oid AND contype = 'c' AND convalidated ORDER BY conname) k)
        FROM pg_type t JOIN n ON n.oid = typnamespace
        WHERE typtype IN ('e', 'd') AND t.oid NOT IN (TABLE foreign_object) ORDER BY t.oid""",
        r ->
            types.add(
                r.getBoolean(4)
                    ? new UserType.Enumeration(name(r, 1), r.getString(3), texts(r, 5))
                    : domain(r)));
  }

  private static UserType domain(ResultSet r) throws SQLException {
    List<String> named = texts(r, 10);
    List<Check> checks = new ArrayList<>();
    for (int i = 0; i < named.size(); i += 2) {
      checks.add(
          new Check(
              named.get(i), PARSER.parse(named.get(i + 1), Set.of(UserType.Domain.VALUE)), true));
    }
    Expression given = r.getString(9) == null ? null : PARSER.parse(r.getString(9), Set.of());
    return new UserType.Domain(
        name(r, 1),
        r.getString(3),
        r.getString(6),
        r.getString(7),
        !r.getBoolean(8),
        given,
        checks);
  }

  private void readOmissions() {
    rows.ofTables(
        """
        SELECT tgrelid, 'trigger', tgname FROM pg_trigger WHERE NOT tgisinternal
        UNION ALL SELECT polrelid, 'policy', polname FROM pg_policy
        UNION ALL SELECT ev_class, 'rule', rulename FROM pg_rewrite ORDER BY 2, 3""",
        (table, r) -> omit(r.getString(2), r.getString(3), table.name));
    rows.each(
        """
        SELECT DISTINCT home, proname, CASE prokind WHEN 'p' THEN 'procedure' ELSE 'function' END
        FROM pg_proc p JOIN n ON n.oid = pronamespace WHERE p.oid NOT IN (TABLE foreign_object)
        ORDER BY 3, 1, 2""",
        r -> omit(r.getString(3), name(r, 1)));
  }

  /** The text is null for an object that has just been dropped. */
  private static Expression parse(@Nullable String sql, TableDraft table) {
    return PARSER.parse(requireNonNullElse(sql, ""), table.columns());
  }
}
