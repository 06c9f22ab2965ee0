package rds.merge.apply;

import static java.util.stream.Collectors.joining;

import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import rds.database.Enforcement;
import rds.database.Join;
import rds.database.Session;
import rds.database.schema.TableColumn;
import rds.database.schema.Trigger.Event;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.MergeTarget;
import rds.merge.stage.RowNumbers;
import rds.merge.stage.Stage;

/** The statements that write staged rows to their table. Each gives the database's own count. */
final class TableWriter {
  private final Stage stage;
  private final Session session;
  private final MergeTarget target;
  private final ConstraintCheck constraints;
  private final boolean avoidsTriggers;

  /**
   * @param avoidsTriggers whether the application's triggers are kept from firing, where they can
   *     be
   */
  TableWriter(Stage stage, boolean avoidsTriggers) {
    this.stage = stage;
    this.session = stage.session;
    this.target = stage.target;
    this.constraints = new ConstraintCheck(stage);
    this.avoidsTriggers = avoidsTriggers;
  }

  /** Each quoted column that an update sets, with its expression. */
  Map<String, String> values(boolean withKey) {
    Map<String, String> values = new LinkedHashMap<>();
    List<MappedColumn> fields = target.fields();
    for (int i = withKey ? 0 : target.keys(); i < fields.size(); i++) {
      TableColumn column = fields.get(i).column();
      boolean fixed =
          stage.schema().fixed().contains(column.name())
              || (i < target.keys() && column.fill() == TableColumn.Fill.IDENTITY);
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
    return !triggers.isEmpty() && Enforcement.of(session).obstacle(triggers).isEmpty();
  }

  long update(BitSet rows, Join pairs, Map<String, String> values) {
    return values.isEmpty()
        ? 0
        : run(
            Event.UPDATE,
            rows,
            pairs,
            values,
            () -> session.update(session.dialect().update(pairs, values)));
  }

  long delete(BitSet rows, Join pairs) {
    return run(
        Event.DELETE, rows, pairs, Map.of(), () -> session.update(session.dialect().delete(pairs)));
  }

  /** Inserts the rows, with NULL in these columns. */
  long insert(BitSet rows, List<TableColumn> nulled) {
    List<TableColumn> columns = target.columns();
    List<Integer> defaulted =
        stage.absent().keySet().stream()
            .filter(i -> columns.get(i).fill() != TableColumn.Fill.NOTHING)
            .toList();
    return run(
        Event.INSERT,
        rows,
        target.join(stage.rows.table),
        Map.of(),
        () -> insert(rows, defaulted, Set.of(), nulled));
  }

  /** A column gets its default only by being left out, so rows go by which of those they lack. */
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
    List<TableColumn> all = target.columns();
    List<Integer> given =
        IntStream.range(0, all.size()).filter(i -> !omitted.contains(i)).boxed().toList();
    String values =
        given.stream()
            .map(
                i ->
                    nulled.contains(all.get(i))
                        ? nullLike(MergeTarget.staged(i))
                        : MergeTarget.staged(i))
            .collect(joining(", "));
    String head =
        session.dialect().insert(target.table().sql(), given.stream().map(all::get).toList());
    return session.update(
        "%s SELECT %s FROM %s %s WHERE %s"
            .formatted(head, values, stage.rows.name(), Join.WORK, stage.among(rows)));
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
    Enforcement enforcement = Enforcement.of(session);
    long[] count = {0};
    enforcement.withoutTriggers(
        new Enforcement.Write(target.table(), event, pairs, values),
        () -> count[0] = statement.getAsLong());
    if (event != Event.DELETE && !enforcement.checksWithoutTriggers()) {
      constraints.requireAll(rows);
    }
    return count[0];
  }
}
