package rds.merge.outcome;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one sync step did, or would do.
 *
 * @param received rows that crossed the wire
 * @param linked local rows that got the key of an incoming one
 * @param sent rows that left this site
 * @param pushed whether the table is another site's
 * @param rows examples of the rows counted, a bounded number of each kind
 * @param moreBadRows those beyond the examples, on their way to the history
 * @param tooManySkipped says so, if the step skipped more rows than its {@code MaxSkip} allows
 */
public record Outcome(
    String table,
    long received,
    long inserted,
    long updated,
    long deleted,
    long duplicates,
    long skipped,
    long linked,
    long sent,
    boolean pushed,
    List<RowNote> rows,
    PackedBadRows moreBadRows,
    @Nullable String tooManySkipped) {
  /** Ends the sentence of {@link #troubles} about conflicts. */
  public static final String HELD = " are held by conflicts. Choose the side to keep.";

  public Outcome(
      String table,
      long received,
      long inserted,
      long updated,
      long deleted,
      long duplicates,
      long skipped,
      long linked,
      long sent,
      boolean pushed,
      List<RowNote> rows) {
    this(
        table,
        received,
        inserted,
        updated,
        deleted,
        duplicates,
        skipped,
        linked,
        sent,
        pushed,
        rows,
        PackedBadRows.NONE,
        null);
  }

  /** Only counts of the rows written, with examples. */
  public static Outcome of(
      String table, long inserted, long updated, long deleted, List<RowNote> rows) {
    return new Outcome(table, 0, inserted, updated, deleted, 0, 0, 0, 0, false, rows);
  }

  /** With what became of the step's new rows. */
  public Outcome sending(long moreSent, long unsent, List<RowNote> notes) {
    List<RowNote> all = Stream.concat(rows.stream(), notes.stream()).toList();
    return with(skipped + unsent, sent + moreSent, all, tooManySkipped);
  }

  /** With what was received, deleted and linked before the merge that this counts. */
  public Outcome recounted(long allReceived, long moreDeleted, long moreLinked) {
    return new Outcome(
        table,
        allReceived,
        inserted,
        updated,
        deleted + moreDeleted,
        duplicates,
        skipped,
        linked + moreLinked,
        sent,
        pushed,
        rows,
        moreBadRows,
        tooManySkipped);
  }

  public boolean holdsConflicts() {
    return rows.stream().anyMatch(row -> row.kind() == RowNote.Kind.CONFLICT);
  }

  public Outcome noting(List<RowNote> notes) {
    return sending(0, 0, notes);
  }

  /** A sentence for each column that was copied, and that the source no longer sends. */
  public List<String> drift() {
    return rows.stream()
        .filter(row -> row.kind() == RowNote.Kind.DRIFT)
        .map(RowNote::detail)
        .toList();
  }

  public Outcome withTooManySkipped(@Nullable String sentence) {
    return with(skipped, sent, rows, sentence);
  }

  private Outcome with(long skipped, long sent, List<RowNote> rows, @Nullable String tooMany) {
    return new Outcome(
        table,
        received,
        inserted,
        updated,
        deleted,
        duplicates,
        skipped,
        linked,
        sent,
        pushed,
        rows,
        moreBadRows,
        tooMany);
  }

  /** A sentence for each thing that needs attention although the step has committed. */
  public List<String> troubles() {
    String held = holdsConflicts() ? "Rows of " + table + HELD : null;
    return Stream.concat(drift().stream(), Stream.of(tooManySkipped, held).filter(Objects::nonNull))
        .toList();
  }

  /** What is left of it after a rollback: the rows received, and the bad ones. */
  public Outcome undone() {
    List<RowNote> bad = rows.stream().filter(row -> row.kind() == RowNote.Kind.BAD).toList();
    return new Outcome(table, received, 0, 0, 0, 0, skipped, 0, 0, false, bad, moreBadRows, null);
  }

  /** The rows that this and another wrote to the same table. */
  public Outcome plus(Outcome other) {
    return of(
        table,
        inserted + other.inserted,
        updated + other.updated,
        deleted + other.deleted,
        List.of());
  }

  public long changed() {
    return inserted + updated + deleted + linked;
  }
}
