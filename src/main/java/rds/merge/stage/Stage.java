package rds.merge.stage;

import static java.util.stream.Collectors.joining;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.Limit;
import rds.database.Batch;
import rds.database.Enforcement;
import rds.database.Join;
import rds.database.Query;
import rds.database.ResultColumn;
import rds.database.RowsRefused;
import rds.database.Session;
import rds.database.WorkTable;
import rds.database.schema.TableColumn;
import rds.database.schema.TableSchema;
import rds.merge.apply.ChangeSet;
import rds.merge.apply.PendingWrite;
import rds.merge.outcome.RowNote;
import rds.merge.outcome.StepCounts;
import rds.merge.plan.LazyWorkTable;
import rds.merge.plan.MergeTarget;
import rds.merge.plan.SideEffects;
import rds.merge.record.RecordedWrites;
import rds.value.Row;

/** One step's rows in work tables, from where SQL can match them as the target compares. */
public final class Stage implements RowBatcher.Destination {
  /** Up to this many rows are named in a statement itself. */
  private static final int LISTED = 1000;

  public final Session session;
  public final MergeTarget target;
  public final LazyWorkTable rows;

  /** Keys alone: first the repeated ones, later those that the source lacks. */
  public final LazyWorkTable keys;

  private final LazyWorkTable chosen;

  /** The keys of the chosen rows, where a table must be told them before it is joined. */
  private final LazyWorkTable chosenKeys;

  private final StepCounts tally;
  private final BitSet aside = new BitSet();
  private final Map<Integer, BitSet> absent = new TreeMap<>();
  private long refused;
  private @Nullable TableSchema schema;
  private final SideEffects effects;
  private BitSet blamed = new BitSet();
  private boolean trial;
  private boolean deferring;
  private boolean writtenByTriggers;

  public Stage(Session session, MergeTarget target, StepCounts tally) {
    this.session = session;
    this.target = target;
    this.tally = tally;
    rows =
        new LazyWorkTable(session, WorkTable.of(target.table(), target.columns(), target.keys()));
    keys = new LazyWorkTable(session, WorkTable.of(target.table(), target.key(), target.keys()));
    chosen = new LazyWorkTable(session, WorkTable.of(target.table(), List.of(), 0));
    chosenKeys =
        new LazyWorkTable(session, WorkTable.of(target.table(), target.key(), target.keys()));
    effects = new SideEffects(session, target.table());
    if (!session.dialect().hasTemporaryTables()) {
      Stream.of(rows, keys, chosen).forEach(LazyWorkTable::create);
    }
  }

  @Override
  public synchronized void setAside(int number) {
    aside.set(number);
  }

  private synchronized boolean newlyAside(int number) {
    boolean fresh = !aside.get(number);
    aside.set(number);
    return fresh;
  }

  /** The rows that are not to be written. Only for use once the loader has finished. */
  public synchronized BitSet aside() {
    return aside;
  }

  @Override
  public void absent(int number, int field) {
    absent.computeIfAbsent(field, any -> new BitSet()).set(number);
  }

  public synchronized void clear() {
    rows.clear();
    aside.clear();
    absent.clear();
    refused = 0;
  }

  /** For each field that some rows lack, those rows. */
  public Map<Integer, BitSet> absent() {
    return absent;
  }

  /** What a matched row's column should hold: the staged value, or its own if that is absent. */
  public String incoming(int field) {
    if (!absent.containsKey(field)) {
      return MergeTarget.staged(field);
    }
    return "CASE WHEN SUBSTRING(%s.%s, %d, 1) = 'x' THEN %s ELSE %s END"
        .formatted(
            Join.WORK,
            WorkTable.NOTE,
            field + 1,
            target.qualified(target.fields().get(field).column()),
            MergeTarget.staged(field));
  }

  /** Must come before {@link #among} is given this many rows inside an attempt. */
  public void expect(int count) {
    if (count > LISTED) {
      chosen.create();
    }
  }

  /** A condition that holds for the work rows with these numbers, until this is next called. */
  public String among(BitSet numbers) {
    int first = Math.max(numbers.nextSetBit(0), 0);
    if (numbers.cardinality() == numbers.length() - first) {
      return "%s BETWEEN %d AND %d".formatted(LazyWorkTable.NUMBER, first, numbers.length() - 1);
    }
    if (numbers.cardinality() <= LISTED) {
      return numbers.stream()
          .mapToObj(Integer::toString)
          .collect(joining(", ", LazyWorkTable.NUMBER + " IN (", ")"));
    }
    chosen.fill(
        out -> numbers.stream().forEach(number -> out.accept(Row.of(Integer.toString(number)))));
    return Enforcement.of(session)
        .exists(
            "SELECT 1 FROM %s rds_c WHERE rds_c.%s = %s"
                .formatted(chosen.name(), WorkTable.NUMBER, LazyWorkTable.NUMBER));
  }

  /** Pairs these work rows with the table's, until other rows are chosen. */
  public Join join(LazyWorkTable work, BitSet numbers) {
    String among = among(numbers);
    return sparingOthers(target.join(work.table).and(among), work, among);
  }

  /** Makes an earlier {@link #join} of these rows hold again. */
  public void chooseAgain(LazyWorkTable work, BitSet numbers) {
    join(work, numbers);
  }

  /**
   * A table with no index on the key is read whole. MySQL then keeps the lock on each row, unless a
   * condition on that table alone has ruled the row out.
   */
  public Join sparingOthers(Join join, LazyWorkTable work, String among) {
    Enforcement enforcement = Enforcement.of(session);
    if (join.indexed() || !enforcement.locksPassedRows()) {
      return join;
    }
    chosenKeys.clear();
    session.update(
        "INSERT INTO %s (%s, %s) SELECT %2$s, %3$s FROM %s %s WHERE %s"
            .formatted(
                chosenKeys.name(),
                work.table.keyList(),
                WorkTable.NUMBER,
                work.name(),
                Join.WORK,
                among));
    return join.and(
        enforcement.exists(
            "SELECT 1 FROM %s %s WHERE %s"
                .formatted(chosenKeys.name(), Join.WORK, target.sameKey())));
  }

  /** The numbers of the work rows in these pairs. */
  public BitSet numbers(Join pairs) {
    BitSet numbers = new BitSet();
    session.scan(
        Query.of(
            "SELECT %s FROM %s".formatted(LazyWorkTable.NUMBER, session.dialect().from(pairs))),
        ResultColumn.first(List.of(LazyWorkTable.NUMBER_TYPE)),
        row -> numbers.set(LazyWorkTable.number(row, 0)));
    return numbers;
  }

  /** Does the work whole or not at all, and tells of the rows that it {@link #refuse}d. */
  public Optional<PendingWrite.Refused> attempt(RecordedWrites witness, Runnable work) {
    blamed = new BitSet();
    return witness.attempt(work).map(reason -> new PendingWrite.Refused(reason, blamed));
  }

  /** Undoes the attempt, if there are any such rows. */
  public void refuse(BitSet numbers, String reason) {
    if (!numbers.isEmpty()) {
      blamed = numbers;
      throw new RowsRefused(reason);
    }
  }

  /** The session forgets it at each refusal, of which there can be thousands. */
  public TableSchema schema() {
    if (schema == null) {
      schema = TableSchema.of(session, target.table());
    }
    return schema;
  }

  /** Whether a second write to the same rows may have altered what the first one stored. */
  public boolean isAlteredByUpdates() {
    return !schema().isPlain()
        || target.columns().stream()
            // MySQL's ON UPDATE CURRENT_TIMESTAMP.
            .anyMatch(
                column -> column.type().isTemporal() && column.fill() == TableColumn.Fill.DEFAULT);
  }

  public SideEffects effects() {
    return effects;
  }

  /** Says that no commit will follow. */
  public void trial() {
    trial = true;
  }

  /** Whether a row that the commit would refuse must be found at once. */
  public boolean checksDeferred() {
    return (trial || target.skipBadRows()) && !deferring;
  }

  /** Whether foreign keys are left to be checked when a whole circle has been written. */
  public boolean deferring() {
    return deferring;
  }

  public void deferring(boolean on) {
    deferring = on;
  }

  /** Whether a trigger that the merge fires may write any row of the table. */
  public boolean isWrittenByTriggers() {
    return writtenByTriggers;
  }

  public void writtenByTriggers() {
    writtenByTriggers = true;
  }

  @Override
  public void load(Row values, int width, int count) {
    load(new Batch(rows.create().name(), rows.table.columns(), values, width, 0, count));
  }

  /**
   * Only the database can judge an enum, JSON or a character set. Halving finds what it refuses.
   */
  private void load(Batch batch) {
    Optional<String> refusal = session.attempt(() -> session.load(batch));
    if (refusal.isPresent() && batch.to() - batch.from() > 1) {
      int middle = (batch.from() + batch.to()) >>> 1;
      load(batch.slice(batch.from(), middle));
      load(batch.slice(middle, batch.to()));
    } else if (refusal.isPresent()) {
      refuseLoad(batch, refusal.get());
    }
  }

  private void refuseLoad(Batch one, String reason) {
    Row values = one.values();
    int first = one.from() * one.width();
    int fields = target.fields().size();
    int number = LazyWorkTable.number(values, first + fields);
    int culprit =
        IntStream.range(0, fields)
            .filter(i -> values.hasValue(first + i) && isRefused(one, field -> field == i))
            .findFirst()
            .orElse(-1);
    if (newlyAside(number)) {
      tally.bad(
          values,
          first,
          () ->
              (culprit < 0 ? "the row" : tally.value(culprit, values, first + culprit))
                  + " was refused: "
                  + reason);
    }
    if (tally.count(RowNote.Kind.BAD) >= StepCounts.EXAMPLES) {
      tally.requireNoBadRows();
    }
    if (++refused > Limit.REFUSED_ROWS.value()) {
      throw ChangeSet.tooManyRefused(target, tally);
    }
    if (culprit < 0 || culprit >= target.keys()) {
      session.load(part(one, field -> field < target.keys()));
    }
  }

  private boolean isRefused(Batch one, IntPredicate fields) {
    Runnable trial =
        () -> {
          session.load(part(one, fields));
          throw new RowsRefused("");
        };
    return !session.attempt(trial).orElseThrow().isEmpty();
  }

  /** The row with its number and only some of its fields. */
  private Batch part(Batch one, IntPredicate fields) {
    Row row = new Row();
    for (int i = 0; i < one.width(); i++) {
      if (i == target.fields().size() || fields.test(i)) {
        row.add(one.values(), one.from() * one.width() + i);
      } else {
        row.addNull();
      }
    }
    return new Batch(one.table(), one.columns(), row, one.width(), 0, 1);
  }
}
