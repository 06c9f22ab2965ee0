package rds.writeback;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import rds.database.Query;
import rds.database.ResultColumn;
import rds.database.Session;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.merge.Patch;
import rds.merge.WriteTransaction;
import rds.merge.outcome.Outcome;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.Mapping;
import rds.merge.plan.MergeTarget;
import rds.protocol.Dataset;
import rds.source.TableLookup;
import rds.task.Contents;
import rds.task.Field;
import rds.task.OwnIds;
import rds.task.PullStep;
import rds.value.Converter;
import rds.value.Row;
import rds.value.ValueType;

/**
 * The local rows that a step writes back: those with no key, within its criteria.
 *
 * @param id the primary key, by which a row is found again once the source has answered
 */
record NewRows(PullStep step, Table table, TableColumn id, TableColumn key) {

  static NewRows of(PullStep step, Table table) {
    TableColumn key = TableLookup.column(table, step.key().get(0), step.place()::wrong);
    if (table.primaryKey().size() != 1 || step.key().size() != 1) {
      throw step.place()
          .wrong(
              ("<WriteBack> needs the <Key> to be the primary key of %s. Or else give it ids of its own:"
                      + " a primary key of one column, beside a <Key> of one column that holds the source's.")
                  .formatted(table.name()));
    }
    return new NewRows(step, table, table.column(table.primaryKey().get(0)).orElseThrow(), key);
  }

  boolean exist(Session session) {
    return session.hasRows(from(true), 1);
  }

  /** The ids of the rows with no key: those within the criteria, or all. */
  Set<String> ids(Session session, boolean within) {
    Set<String> ids = new HashSet<>();
    scan(session, within, List.of(), row -> ids.add(requireNonNull(row.text(0))));
    return ids;
  }

  /** The step's fields that the source takes. {@code offer} has its key first. */
  List<MappedColumn> fields(Dataset offer, Session session, Contents contents) {
    String theirs = offer.columns().get(0).name();
    Field keyField = step.field(key.name()).orElse(Field.named(key.name(), step.place()));
    if (offer.column(keyField.alias()).filter(column -> column.name().equals(theirs)).isEmpty()) {
      throw keyField
          .place()
          .wrong(
              "The source gives a new row its \"%s\", so that must be the <Alias> of this step's <Key>."
                  .formatted(theirs));
    }
    PullStep offered =
        step.with(
            step.fields().stream()
                .filter(field -> offer.column(field.alias()).isPresent())
                // A column that this very run adds holds nothing to send.
                .filter(field -> !step.createTable() || table.column(field.name()).isPresent())
                .toList(),
            OwnIds.NONE);
    List<MappedColumn> synced =
        new Mapping(offered, contents, offer).target(session, table, Set.of()).synced();
    Set<String> taken = new HashSet<>(Set.of(theirs));
    List<MappedColumn> fields = synced.stream().filter(field -> taken.add(field.alias())).toList();
    if (fields.isEmpty()) {
      throw step.place()
          .wrong(
              "The source takes none of this step's fields. Its <AllowInsert> step must list them.");
    }
    return fields;
  }

  /** Hands over each row's id, then these fields as the table holds them. */
  void read(Session session, List<MappedColumn> fields, Consumer<Row> consumer) {
    scan(session, true, fields.stream().map(MappedColumn::column).toList(), consumer);
  }

  /** Gives rows, by their ids, the keys that the source has given them. This begins the writing. */
  List<Outcome> link(WriteTransaction transaction, Map<String, String> keys, ValueType sent) {
    List<MappedColumn> fields = List.of(synced(id, "id", id.type()), synced(key, "key", sent));
    // A trigger could change values that the source has just been sent.
    MergeTarget target = new MergeTarget(table, fields, 1, MergeTarget.Rules.WITHOUT_TRIGGERS);
    List<Patch.Step> steps =
        List.of(
            new Patch.Step(
                Patch.Action.AMEND,
                target,
                sink -> keys.forEach((local, theirs) -> sink.accept(Row.of(local, theirs)))));
    Patch patch = new Patch(transaction);
    transaction.beginDdl();
    patch.prepare(steps);
    transaction.beginWriting();
    patch.apply(steps);
    return patch.finish();
  }

  private static MappedColumn synced(TableColumn column, String alias, ValueType from) {
    Converter converter = new Converter(from, null, column.type());
    return new MappedColumn(column, alias, converter, null, MappedColumn.Role.SYNCED);
  }

  private void scan(
      Session session, boolean within, List<TableColumn> more, Consumer<Row> consumer) {
    List<TableColumn> columns = Stream.concat(Stream.of(id), more.stream()).toList();
    String list = columns.stream().map(TableColumn::sql).collect(joining(", "));
    Query query = Query.of("SELECT %s FROM %s ORDER BY %s".formatted(list, from(within), id.sql()));
    session.scan(
        query, ResultColumn.first(columns.stream().map(TableColumn::type).toList()), consumer);
  }

  private String from(boolean within) {
    return "%s WHERE %s IS NULL AND %s IS NOT NULL%s"
        .formatted(
            table.sql(),
            key.sql(),
            id.sql(),
            within && step.criteria() != null ? " AND (" + step.criteria() + "\n)" : "");
  }
}
