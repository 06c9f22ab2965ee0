package rds.merge;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.Cure;
import rds.Failure;
import rds.Progress;
import rds.database.Enforcement;
import rds.database.Join;
import rds.database.Session;
import rds.database.WorkTable;
import rds.database.schema.ForeignKey;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.database.schema.Trigger;
import rds.database.schema.Trigger.Event;
import rds.merge.apply.PendingWrite;
import rds.merge.ids.LookupTranslator;
import rds.merge.ids.MatchOnLinks;
import rds.merge.outcome.Outcome;
import rds.merge.outcome.RowNote.Kind;
import rds.merge.outcome.StepCounts;
import rds.merge.plan.LazyWorkTable;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.MergeTarget;
import rds.merge.plan.RowScope;
import rds.merge.plan.SqlText;
import rds.merge.record.RecordedWrites;
import rds.merge.stage.Duplicates;
import rds.merge.stage.RowBatcher;
import rds.merge.stage.RowMatch;
import rds.merge.stage.RowNumbers;
import rds.merge.stage.RowsDigest;
import rds.merge.stage.Stage;
import rds.spill.ScratchSpace;
import rds.spill.Spool;
import rds.task.MaxDelete;
import rds.value.BadValue;
import rds.value.Row;

/** One step's share of a {@link Merge}: it works out what must change in one table. */
public final class TableMerge {
  final String rowAlias;
  final MergeTarget target;
  final Stage stage;
  final StepCounts tally;
  final ScratchSpace scratch;
  final @Nullable LookupTranslator references;
  private final @Nullable MatchOnLinks links;
  private final @Nullable RowScope scope;
  private RowMatch match;
  private int received;
  private boolean wasEmpty;
  private boolean repeats;
  private boolean insufficient;
  private boolean staged;
  private long[] rounded = {};
  private int leftOutside;
  private @Nullable RowsDigest unfetched;
  private @Nullable InheritedRows inherited;

  /** With no scope, the incoming rows are all that the source has. */
  public TableMerge(
      Session session,
      String rowAlias,
      MergeTarget target,
      @Nullable RowScope scope,
      ScratchSpace scratch) {
    this.rowAlias = rowAlias;
    this.target = target;
    this.scope = scope;
    this.scratch = scratch;
    this.tally = new StepCounts(target);
    this.stage = new Stage(session, target, tally);
    this.match = RowMatch.none(stage);
    this.references =
        target.fields().stream().anyMatch(field -> field.lookup() != null)
            ? new LookupTranslator(stage, tally, scratch)
            : null;
    this.links = target.matchOn().isEmpty() ? null : new MatchOnLinks(stage, tally, scratch);
    if (target.rules().triggersOff()) {
      requireSwitchableTriggers();
    }
  }

  private void requireSwitchableTriggers() {
    List<Trigger> triggers =
        Stream.of(Event.values())
            .filter(event -> event != Event.DELETE || target.deleteMissing() != null)
            .flatMap(event -> stage.effects().triggers(event).stream())
            .distinct()
            .toList();
    Optional<String> obstacle = Enforcement.of(stage.session).obstacle(triggers);
    if (obstacle.isPresent()) {
      throw Failure.failed(
          "<Triggers>Off</Triggers> cannot keep %s from firing on %s: %s. Nothing was changed."
              .formatted(
                  triggers.stream().map(Trigger::label).collect(joining(" and ")),
                  target.table().name(),
                  obstacle.get()));
    }
  }

  public Outcome outcome() {
    return tally.outcome();
  }

  /** Whether rows could go straight in, with the table's own index to catch a repeated key. */
  boolean isFirstLoad() {
    return scope == null
        && (references == null || !references.mayLookForward())
        && target.hasUniqueKey()
        && target.criteria() == null
        && !stage.isWrittenByTriggers()
        && !stage.session.hasRows(target.table().sql(), 1)
        && stage.schema().isPlain()
        && !(target.skipBadRows() && hasDeferredConstraints());
  }

  private boolean hasDeferredConstraints() {
    return !stage.schema().deferrableUniques().isEmpty()
        || stage.schema().foreignKeys().stream()
            .anyMatch(key -> key.timing() == ForeignKey.Timing.DEFERRED);
  }

  /** Says that a trigger which is about to fire may write any row of this table. */
  void expectTriggerWrites() {
    if (stage.isWrittenByTriggers()) {
      return;
    }
    stage.writtenByTriggers();
    if (!staged) {
      doubtUnfetched();
    } else if (isPartial() && requireNonNull(scope).canWiden()) {
      unfetched = RowsDigest.ofUnfetched(stage);
    }
  }

  /** Checks that those triggers have left the rows alone which were not fetched. */
  void confirmUnfetched() {
    insufficient |= unfetched != null && !unfetched.equals(RowsDigest.ofUnfetched(stage));
  }

  /**
   * Lets rows be bad without ending the run, since all will be read again after {@link #restart}.
   */
  void rehearse() {
    insufficient |= scope != null;
    tally.forgiving(true);
  }

  void restart() {
    tally.forgiving(false);
    stage.clear();
  }

  /** What the report should say beside the counts. */
  public List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    for (int i = 0; i < rounded.length; i++) {
      if (rounded[i] > 0) {
        warnings.add(
            "%,d value%s rounded to fit %s.%s. Widen the column to keep every digit."
                .formatted(
                    rounded[i],
                    rounded[i] == 1 ? " was" : "s were",
                    target.table().name(),
                    target.columns().get(i).name()));
      }
    }
    if (leftOutside > 0) {
      warnings.add(
          "%,d linked row%s of %s no longer within the step's <SQLCriteria>, and so left alone."
              .formatted(
                  leftOutside,
                  leftOutside == 1 ? "" : "s",
                  target.table().name() + (leftOutside == 1 ? " is" : " are")));
    }
    return warnings;
  }

  /** Says that the rows have gone straight into the table. */
  void loaded(RowBatcher intake) {
    rounded = intake.rounded();
    tally.count(Kind.INSERT, intake.rows());
  }

  void staged(RowBatcher intake) {
    int rows = intake.rows();
    rounded = intake.rounded();
    received = rows;
    staged = true;
    insufficient |= scope != null && !scope.confirm();
    if (insufficient) {
      return;
    }
    tally.requireNoBadRows();
    if (rows > 0) {
      stage.rows.create().filled();
    }
    if (rows > 1) {
      repeats = Duplicates.settle(stage, tally, this::sourceRows);
      tally.requireNoBadRows();
    }
  }

  /** Rows that were not fetched are those that the table has too. */
  private long sourceRows() {
    return received
        + (isPartial() ? Math.max(0, countCovered() - requireNonNull(scope).localRows()) : 0);
  }

  private long countCovered() {
    return stage.session.count("SELECT COUNT(*) FROM " + target.covered());
  }

  void link(RecordedWrites witness, Progress progress, boolean noting) {
    if (links != null && received > 0) {
      links.make(received, witness, progress, noting);
    }
  }

  /** Sets aside rows that refer to others of this step which will not be written. */
  void checkReferences() {
    if (references != null) {
      references.close(received);
      tally.requireNoBadRows();
    }
  }

  boolean looksUpIn(TableMerge other) {
    return target.fields().stream().anyMatch(field -> field.looksUpIn(other.target.table()));
  }

  /** Lets references to these tables be written last, and says whether there are any. */
  boolean awaitRowsOf(List<TableMerge> later) {
    return references != null
        && references.awaitRowsOf(later.stream().map(other -> other.target.table()).toList());
  }

  /** Whether some rows refer to new rows of this table, or of a later one. */
  boolean waits() {
    return references != null && references.areWaiting();
  }

  /** Writes those references, and counts the rows that nothing else changed. */
  void complete(RecordedWrites witness, Progress progress, boolean last) {
    if (references != null) {
      BitSet changed = references.fillIn(witness, progress, last);
      changed.and(match.matched);
      changed.andNot(match.changed);
      tally.count(Kind.UPDATE, changed.cardinality());
    }
  }

  /** Leaves to these steps the rows of their tables, where those inherit from this one. */
  boolean shareWithHeirs(List<Table> others) {
    inherited =
        target.table().without(others).map(own -> new InheritedRows(stage, own)).orElse(null);
    return inherited != null;
  }

  /** The updates and the inserts. */
  List<PendingWrite> upserts() {
    wasEmpty = scope == null && !stage.session.hasRows(target.table().sql(), 1);
    match = received == 0 || wasEmpty ? RowMatch.none(stage) : RowMatch.of(stage, stage.rows);
    insufficient |= match.respelled && isPartial();
    BitSet inserts = new BitSet();
    inserts.set(0, received);
    inserts.andNot(match.matched);
    inserts.andNot(stage.aside());
    if (target.rules().linked() && target.criteria() != null && !inserts.isEmpty()) {
      BitSet outside = linkedOutside(inserts);
      leftOutside = outside.cardinality();
      inserts.andNot(outside);
    }
    if (inherited != null && !inserts.isEmpty()) {
      inserts.andNot(inherited.among(inserts));
    }
    BitSet updates = (BitSet) match.changed.clone();
    updates.andNot(stage.aside());
    return List.of(
        new PendingWrite(Kind.UPDATE, stage, match, tally, updates),
        new PendingWrite(Kind.INSERT, stage, match, tally, inserts));
  }

  /**
   * Those of these rows that are linked to a local row which has left the criteria. Constants tell
   * the rows of several sources apart.
   */
  private BitSet linkedOutside(BitSet rows) {
    stage.expect(rows.cardinality());
    Join pairs = target.withoutCriteria().join(stage.rows.table).and(stage.among(rows));
    for (int i = target.keys(); i < target.fields().size(); i++) {
      MappedColumn field = target.fields().get(i);
      if (field.alias() == null
          && field.role() == MappedColumn.Role.SYNCED
          && SqlText.names(requireNonNull(target.criteria()), field.column().name())) {
        pairs = pairs.and(target.qualified(field.column()) + " = " + MergeTarget.staged(i));
      }
    }
    return stage.numbers(pairs);
  }

  /**
   * Whether rows that a trigger added would be deleted. Others that are not fetched are in doubt.
   */
  boolean deletesAdditions() {
    return target.deleteMissing() != null && !isPartial() && tally.count(Kind.BAD) == 0;
  }

  /** As {@link #deletes}, for a table that has been written since it was matched. */
  PendingWrite additions(boolean unguarded) {
    return guarded(missing(), unguarded);
  }

  /**
   * The deletions; or, if {@code listing}, all rows that the source lacks, whatever the task says.
   */
  PendingWrite deletes(boolean listing, boolean unguarded) {
    boolean wanted = target.deleteMissing() != null || listing;
    BitSet gone = new BitSet();
    if (scope == null
        ? wanted && !wasEmpty
        : scope.isListed()
            ? wanted && scope.localRows() > 0
            : repeats || scope.localRows() + tally.count(Kind.LINK) != match.pairs) {
      gone = missing();
    }
    if (insufficient) {
      gone.clear();
    }
    if (!wanted && scope != null && !gone.isEmpty()) {
      stage.keys.scan(stage.among(gone), scope::localOnly);
      gone.clear();
    }
    return guarded(gone, listing || unguarded);
  }

  private PendingWrite guarded(BitSet gone, boolean unguarded) {
    MaxDelete guard = target.deleteMissing();
    if (guard != null && !unguarded && !gone.isEmpty() && !isFew(guard, gone.cardinality())) {
      long total = countCovered();
      if (!guard.allows(gone.cardinality(), total)) {
        throw Failure.failed(
                "This run would delete %,d of the %,d rows in %s, so nothing was changed."
                    .formatted(gone.cardinality(), total, target.table().name()))
            .curedBy(
                Cure.Action.ALLOW_DELETES.of(
                    "",
                    "If the source has really lost them, run once with --allow-deletes, or raise <MaxDelete>."));
      }
    }
    return new PendingWrite(Kind.DELETE, stage, match, tally, gone);
  }

  /** Saves counting a large table for the sake of a few deletions. */
  private boolean isFew(MaxDelete guard, int deletions) {
    return IntStream.of(2, 100)
        .mapToLong(times -> (long) times * deletions)
        .anyMatch(
            rows ->
                rows < 100_000
                    && guard.allows(deletions, rows)
                    && stage.session.hasRows(target.covered(), (int) rows));
  }

  /** Puts the keys of local rows that nothing staged matches into the key table. */
  private BitSet missing() {
    BitSet gone = new BitSet();
    String staged = "SELECT 1 FROM " + stage.rows.create().name();
    if (isPartial()) {
      BitSet local = fillSuspects(requireNonNull(scope).keys().orElseThrow());
      String unmatched =
          "NOT EXISTS (%s rds_a WHERE %s)"
              .formatted(staged, stage.keys.sameKey("rds_a", Join.WORK));
      stage.keys.scan(unmatched, row -> gone.set(LazyWorkTable.number(row, target.keys())));
      gone.and(local);
    } else {
      stage.keys.clear();
      String key = target.key().stream().map(target::qualified).collect(joining(", "));
      long count =
          stage.session.update(
              "INSERT INTO %s (%s, %s) SELECT %s, ROW_NUMBER() OVER () FROM %s AND NOT EXISTS (%s %s WHERE %s)"
                  .formatted(
                      stage.keys.name(),
                      stage.keys.table.keyList(),
                      WorkTable.NUMBER,
                      key,
                      target.covered(),
                      staged,
                      Join.WORK,
                      target.sameKey()));
      stage.keys.filled();
      gone.set(1, Math.toIntExact(count + 1));
    }
    return gone;
  }

  /** Each suspect must find its row again, and no row that the comparison passed as equal. */
  private BitSet fillSuspects(Spool suspects) {
    int[] count = {0};
    Row numbered = new Row();
    stage.keys.fill(
        out ->
            suspects.forEach(
                key -> {
                  numbered.clear();
                  for (int i = 0; i < key.size(); i++) {
                    numbered.add(storable(i, key));
                  }
                  numbered.add(Integer.toString(count[0]++));
                  out.accept(numbered);
                }));
    RowMatch found = RowMatch.of(stage, stage.keys);
    insufficient |=
        found.respelled
            || (found.matched.cardinality() < count[0] && !requireNonNull(scope).isListed());
    return found.matched;
  }

  /** SQLite lets any value into any column. */
  private @Nullable String storable(int field, Row key) {
    try {
      return target.fields().get(field).column().type().convert(requireNonNull(key.text(field)));
    } catch (BadValue e) {
      insufficient = true;
      return null;
    }
  }

  /** Whether the rows that were fetched have proved too few to be sure of the result. */
  boolean isInsufficient() {
    return insufficient;
  }

  /** Says that rows which were not fetched may have changed. */
  void doubtUnfetched() {
    insufficient |= isPartial() && requireNonNull(scope).canWiden();
  }

  boolean isPartial() {
    return scope != null && scope.keys().isPresent();
  }

  /** Notes the first rows of a change that is yet to be made. */
  void noteExamples(PendingWrite change) {
    BitSet first = RowNumbers.first(change.pending, StepCounts.EXAMPLES);
    if (first.isEmpty()) {
      return;
    }
    if (change.kind == Kind.UPDATE) {
      match.pairs(stage.among(first), this::noteUpdate);
    } else {
      int fields = change.kind == Kind.INSERT ? target.synced().size() : 0;
      change
          .work()
          .scan(
              stage.among(first),
              row ->
                  tally.note(
                      change.kind,
                      row,
                      0,
                      () ->
                          IntStream.range(target.keys(), fields)
                              .limit(10)
                              .mapToObj(i -> tally.value(i, row, i))
                              .collect(joining(", "))));
    }
  }

  private void noteUpdate(Row pair, int[] differing) {
    Row key = new Row();
    IntStream.range(0, target.keys()).forEach(i -> key.add(pair, 2 + 2 * i));
    if (differing.length > 0) {
      tally.note(
          Kind.UPDATE,
          key,
          0,
          () ->
              Arrays.stream(differing)
                  .mapToObj(
                      i ->
                          tally.value(i, pair, 1 + 2 * i) + " -> " + tally.show(i, pair, 2 + 2 * i))
                  .collect(joining(", ")));
    }
  }

  static void advanceIdentities(Stage stage, StepCounts tally) {
    MergeTarget target = stage.target;
    if (tally.count(Kind.INSERT) + tally.count(Kind.UPDATE) > 0) {
      target.columns().stream()
          .filter(column -> column.fill() == TableColumn.Fill.IDENTITY && !column.type().isText())
          .forEach(
              column ->
                  stage.session.dialect().advanceIdentity(stage.session, target.table(), column));
    }
  }
}
