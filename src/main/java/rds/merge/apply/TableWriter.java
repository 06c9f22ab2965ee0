package rds.merge.apply;

import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import rds.database.Dialect;
import rds.database.Enforcement;
import rds.database.Join;
import rds.database.schema.TableColumn;
import rds.database.schema.Trigger.Event;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.MergeTarget;
import rds.merge.stage.RowNumbers;
import rds.merge.stage.Stage;

/**
 * The statements that write staged rows to their table. Each gives the database's own count.
 *
 * @param avoidsTriggers whether the application's triggers are kept from firing, where they can be
 */
record TableWriter(Stage stage, boolean avoidsTriggers) {

  /** Each quoted column that an update sets, with its expression. */
  Map<String, String> values(boolean withKey) {
    Map<String, String> values = new LinkedHashMap<>();
    List<MappedColumn> fields = stage.target.fields();
    for (int i = withKey ? 0 : stage.target.keys(); i < fields.size(); i++) {
      TableColumn column = fields.get(i).column();
      boolean fixed =
          stage.schema().fixed().contains(column.name())
              || (i < stage.target.keys() && column.fill() == TableColumn.Fill.IDENTITY);
      if (fields.get(i).role() != MappedColumn.Role.INITIAL && !fixed) {
        values.put(column.sql(), stage.incoming(i));
      }
    }
    return values;
  }

  /** Whether a write of this kind is made with triggers off. */
  boolean switchesTriggersOff(Event event) {
    if (!avoidsTriggers) {
      return false;
    }
    var triggers = stage.effects().triggers(event);
    return !triggers.isEmpty() && stage.session.enforcement().obstacle(triggers).isEmpty();
  }

  long update(BitSet rows, Join pairs, Map<String, String> values) {
    LongSupplier update = () -> stage.session.update(stage.session.dialect().update(pairs, values));
    return values.isEmpty() ? 0 : run(Event.UPDATE, rows, pairs, values, update);
  }

  long delete(BitSet rows, Join pairs) {
    LongSupplier delete = () -> stage.session.update(stage.session.dialect().delete(pairs));
    return run(Event.DELETE, rows, pairs, Map.of(), delete);
  }

  /** Runs deletions that need no join. No other table's key may refer to this one. */
  void delete(Runnable statements) {
    run(
        Event.DELETE,
        new BitSet(),
        stage.target.join(stage.rows.table),
        Map.of(),
        () -> {
          statements.run();
          return 0;
        });
  }

  /** Inserts the rows, with NULL in these columns. */
  long insert(BitSet rows, List<TableColumn> nulled) {
    List<TableColumn> columns = stage.target.columns();
    List<Integer> defaulted =
        stage.absent().keySet().stream()
            .filter(i -> columns.get(i).fill() != TableColumn.Fill.NOTHING)
            .toList();
    Join pairs = stage.target.join(stage.rows.table);
    return run(
        Event.INSERT, rows, pairs, Map.of(), () -> insert(rows, defaulted, Set.of(), nulled));
  }

  /** A column gets its default only by being left out, so rows are grouped by which they lack. */
  private long insert(
      BitSet rows, List<Integer> undecided, Set<Integer> omitted, List<TableColumn> nulled) {
    if (rows.isEmpty()) {
      return 0;
    }
    if (!undecided.isEmpty()) {
      BitSet lacking =
          RowNumbers.both(rows, stage.absent().getOrDefault(undecided.get(0), new BitSet()));
      Set<Integer> more = new HashSet<>(omitted);
      more.add(undecided.get(0));
      List<Integer> rest = undecided.subList(1, undecided.size());
      return insert(RowNumbers.without(rows, lacking), rest, omitted, nulled)
          + insert(lacking, rest, more, nulled);
    }
    List<TableColumn> all = stage.target.columns();
    List<Integer> given =
        IntStream.range(0, all.size()).filter(i -> !omitted.contains(i)).boxed().toList();
    StringJoiner values = new StringJoiner(", ");
    for (int i : given) {
      String staged = MergeTarget.staged(i);
      values.add(nulled.contains(all.get(i)) ? nullLike(staged) : staged);
    }
    Dialect dialect = stage.session.dialect();
    String table = stage.target.table().sql();
    List<TableColumn> columns = given.stream().map(all::get).toList();
    String query = " SELECT " + values + " FROM " + stage.rows.where(stage.among(rows));
    return dialect.inserting(
        table, columns, () -> stage.session.update(dialect.insert(table, columns) + query));
  }

  /** A bare NULL has no type, which some engines refuse. */
  static String nullLike(String value) {
    return "NULLIF(%s, %1$s)".formatted(value);
  }

  private long run(
      Event event, BitSet rows, Join pairs, Map<String, String> values, LongSupplier statement) {
    if (!switchesTriggersOff(event)) {
      return statement.getAsLong();
    }
    Enforcement enforcement = stage.session.enforcement();
    long[] count = {0};
    enforcement.withoutTriggers(
        new Enforcement.Write(stage.target.table(), event, pairs, values),
        () -> count[0] = statement.getAsLong());
    if (event != Event.DELETE && !enforcement.checksWithoutTriggers()) {
      new ConstraintCheck(stage).requireAll(rows);
    }
    return count[0];
  }
}
