package rds.schema.write;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.database.Ddl;
import rds.database.TypeMap;
import rds.schema.ColumnDefinition;
import rds.schema.ForeignKeyDefinition;
import rds.schema.ObjectName;
import rds.schema.TableDefinition;
import rds.schema.TableDefinition.Partitioning;
import rds.schema.TableDefinition.Partitioning.Partition;
import rds.schema.write.ColumnSql.NearestTypes;
import rds.schema.write.DdlDialect.Feature;
import rds.value.ValueType;
import rds.value.Widening;

/** Plans the tables, columns and partitions that the target lacks, and the columns to widen. */
final class TablePlanner {
  private final Translation translation;
  private final DdlDialect dialect;
  private final TargetNames names;
  private final KeyPlanner keys;
  private final SchemaPlan plan;

  /** For each column of a key or a foreign key, the most columns that any such key has. */
  private final Map<List<Object>, Integer> keyWidths = new HashMap<>();

  /** For each column of a foreign key, its parent's type. */
  private final Map<List<Object>, ValueType> parentTypes = new HashMap<>();

  TablePlanner(
      Translation translation,
      TargetNames names,
      Map<ObjectName, TablePair> pairs,
      KeyPlanner keys,
      SchemaPlan plan) {
    this.translation = translation;
    this.dialect = translation.dialect();
    this.names = names;
    this.keys = keys;
    this.plan = plan;
    for (TablePair pair : pairs.values()) {
      TableDefinition table = pair.source();
      noteKey(table.name(), table.key());
      for (ForeignKeyDefinition key : table.foreignKeys()) {
        noteKey(table.name(), key.columns());
        noteKey(key.parent(), key.parentColumns());
        TablePair parent = pairs.get(key.parent());
        for (int i = 0; parent != null && i < key.columns().size(); i++) {
          List<Object> child = List.of(table.name(), key.columns().get(i));
          parent
              .source()
              .column(key.parentColumns().get(i))
              .ifPresent(it -> parentTypes.put(child, it.type()));
        }
      }
    }
  }

  void plan(TablePair table) {
    TableDefinition source = table.source();
    TableDefinition existing = table.existing();
    TableSql sql = new TableSql(translation, table, nearest(source, source.columns().size()));
    Map<String, String> types = new HashMap<>();
    ColumnSql declaring = new ColumnSql(translation, table, sql.nearest());
    if (existing == null) {
      create(sql);
    }
    for (ColumnDefinition column : source.columns()) {
      Optional<ColumnDefinition> found =
          existing == null ? Optional.empty() : existing.column(table.column(column.name()));
      if (found.isPresent()) {
        widen(table, found.get(), column);
        if (found.get().automatic() == null) {
          declaring.listLacking(column, found.get().declared());
        }
      } else if (existing != null) {
        add(sql, column);
      }
      types.put(
          column.name(),
          found.map(ColumnDefinition::declared).orElseGet(() -> declaring.type(column)));
    }
    keys.plan(table, existing == null, column -> types.getOrDefault(column, ""));
    if (translation.exact()) {
      partitions(table);
    }
  }

  /** The database may refuse an expression or a type that the grammar lets pass. */
  private void create(TableSql sql) {
    TablePair table = sql.table();
    String keyName = keys.primaryKeyName(table);
    List<String> inline = keys.inlineKeys(table);
    List<String> all = Stream.concat(inline.stream(), keys.inlineChecks(table).stream()).toList();
    TableSql plainest =
        new TableSql(translation.quiet(false), table, nearest(table.source(), Integer.MAX_VALUE));
    plan.creations.add(
        new DdlChange(
            "the table " + table.source().name(),
            List.of(
                sql.create(column -> column, keyName, all),
                sql.quiet(true).create(ColumnDefinition::plain, keyName, inline),
                plainest.create(ColumnDefinition::plain, "", inline)),
            true));
  }

  /** The rows that are there have no value yet, so NOT NULL may have to wait for the load. */
  private void add(TableSql sql, ColumnDefinition column) {
    TablePair table = sql.table();
    String label = table.source().name() + "." + column.name();
    boolean waits = !column.nullable() && column.automatic() == null;
    ColumnDefinition first = waits ? column.allowingNull() : column;
    ColumnDefinition plainest =
        new ColumnDefinition(column.name(), column.type(), column.declared(), null, true, null);
    plan.alterations.add(
        new DdlChange(
            "the column " + label,
            List.of(sql.add(first), sql.quiet(true).add(plainest), sql.quiet(false).add(plainest)),
            true));
    plan.alters(table, column.name());
    if (waits) {
      String declaration =
          new ColumnSql(translation.quiet(true), table, sql.nearest()).declare(column);
      translation
          .listing(
              "NOT NULL of " + label,
              dialect.setNotNull(table.name(), table.column(column.name()), declaration))
          .ifPresent(it -> plan.indexes.add(DdlChange.optional("NOT NULL of " + label, it)));
    }
  }

  private void widen(TablePair table, ColumnDefinition has, ColumnDefinition wanted) {
    if (has.automatic() instanceof ColumnDefinition.Generated && !translation.exact()) {
      return;
    }
    boolean narrower = Widening.of(has.type(), wanted.type()).isPresent();
    boolean within =
        narrower
            && has.type().family() == wanted.type().family()
            && Widening.of(wanted.type(), has.type()).isEmpty()
            && Ddl.isPlain(has.declared())
            && Ddl.isPlain(wanted.declared());
    Optional<String> type = Optional.empty();
    if (translation.exact() && (within || dialect.isWider(wanted.declared(), has.declared()))) {
      type = dialect.exactType(wanted.declared());
    }
    String written = names.written(table.name());
    if (type.isEmpty() && narrower) {
      int width = keyWidths.getOrDefault(List.of(table.source().name(), wanted.name()), 0);
      TypeMap.Use use = new TypeMap.Use(width, table.source().columns().size());
      type = new Ddl(dialect.session).widerType(has.type(), has.declared(), wanted.type(), use);
    }
    type.ifPresent(
        wider -> {
          plan.widenings.add(new SchemaPlan.TypeChange(written, has.name(), wider));
          plan.alters(table, wanted.name());
        });
  }

  private void partitions(TablePair table) {
    Partitioning wanted = table.source().partitioning();
    TableDefinition existing = table.existing();
    boolean separate = dialect.has(Feature.PARTITION_TABLES);
    if (wanted == null || (existing == null ? !separate : existing.partitioning() == null)) {
      return;
    }
    Partitioning there =
        existing == null
            ? new Partitioning(wanted.method(), wanted.key(), List.of())
            : requireNonNull(existing.partitioning());
    Map<Object, TableDefinition> known = new HashMap<>();
    for (Partition partition : there.partitions()) {
      known.put(partition.table().name(), partition.table());
      if (separate) {
        known.put(List.of(partition.from(), partition.values()), partition.table());
      }
    }
    List<DdlChange> when = existing == null ? plan.creations : plan.alterations;
    for (Partition partition : wanted.partitions()) {
      ObjectName name = names.local(partition.table().name());
      @Nullable TableDefinition found =
          known.getOrDefault(name, known.get(List.of(partition.from(), partition.values())));
      if (found == null) {
        String what = "the partition %s of %s".formatted(name, table.source().name());
        Optional<String> statement =
            dialect
                .addPartition(
                    table.name(), there, partition, translation.writer(translation::quote))
                .filter(any -> !separate || !dialect.isReserved(name));
        if (translation.listing(what, statement).isEmpty()) {
          continue;
        }
        when.add(DdlChange.optional(what, statement.get()));
      }
      if (separate) {
        TablePair pair =
            new TablePair(
                partition.table(), found == null ? name : found.name(), found, table.columns());
        keys.plan(pair, false, column -> "");
        partitions(pair);
      }
    }
  }

  /** A foreign key's column needs the type of its parent on some engines. */
  private NearestTypes nearest(TableDefinition table, int columns) {
    return column -> {
      List<Object> id = List.of(table.name(), column.name());
      ValueType parent = parentTypes.get(id);
      ValueType type =
          parent == null || column.type().isText()
              ? column.type()
              : Widening.of(column.type(), parent).orElse(column.type());
      return dialect.nearestType(
          type, new TypeMap.Use(keyWidths.getOrDefault(id, 0), columns), true);
    };
  }

  private void noteKey(ObjectName table, List<String> columns) {
    columns.forEach(column -> keyWidths.merge(List.of(table, column), columns.size(), Math::max));
  }
}
