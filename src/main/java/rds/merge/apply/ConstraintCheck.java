package rds.merge.apply;

import static java.util.stream.Collectors.joining;

import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import rds.database.schema.ForeignKey;
import rds.database.schema.ForeignKey.Timing;
import rds.database.schema.TableColumn;
import rds.merge.plan.LazyWorkTable;
import rds.merge.plan.MergeTarget;
import rds.merge.stage.Stage;

/**
 * Finds the rows that break a constraint which the database checks only at the commit, or not at
 * all while triggers are off. It is for use inside an attempt.
 */
record ConstraintCheck(Stage stage) {
  private static final String OTHER = "rds_o";

  /** For rows that were just written with triggers off. */
  void requireAll(BitSet rows) {
    if (!stage.deferring()) {
      requireParents(rows, key -> true, stage.session.enforcement().keepingParents());
    }
    requireUnique(rows);
  }

  /** For rows that were just written in the ordinary way. */
  void requireDeferred(BitSet rows) {
    requireParents(rows, key -> key.timing() == Timing.DEFERRED && mayRead(key.parent()), "");
    requireUnique(rows);
  }

  /** What the login cannot look up is left to the database's own check. */
  boolean mayRead(ForeignKey.Side side) {
    return stage.session.catalog().mayRead(side);
  }

  void requireParents(BitSet rows, Predicate<ForeignKey> which, String lock) {
    for (ForeignKey key : stage.schema().foreignKeys()) {
      if (which.test(key)) {
        List<String> columns = key.child().columns();
        String given =
            columns.stream().map(column -> own(column) + " IS NOT NULL").collect(joining(" AND "));
        String orphan =
            "%s AND NOT EXISTS (%s%s)".formatted(given, related(key.parent(), columns), lock);
        refuse(
            stage.rows,
            rows,
            orphan,
            "its foreign key (%s) refers to no row of %s"
                .formatted(String.join(", ", columns), key.parent().table()));
      }
    }
  }

  private void requireUnique(BitSet rows) {
    String table = stage.target.table().sql();
    for (List<String> columns : stage.schema().deferrableUniques()) {
      String same = related(new ForeignKey.Side("", table, columns), columns);
      String repeated = "(SELECT COUNT(*) FROM (%s) rds_s) > 1".formatted(same);
      refuse(
          stage.rows,
          rows,
          repeated,
          "another row has the same unique " + String.join(", ", columns));
    }
  }

  /** For rows that are about to be deleted. */
  void requireNoDeferredChildren(BitSet rows) {
    for (ForeignKey key : stage.session.referrers(stage.target.table())) {
      if (key.timing() == Timing.DEFERRED
          && key.onDelete() == ForeignKey.Action.REFUSE
          && mayRead(key.child())) {
        String referred = "EXISTS (%s)".formatted(related(key.child(), key.parent().columns()));
        refuse(
            stage.keys,
            rows,
            referred,
            "rows of %s still refer to it".formatted(key.child().table()));
      }
    }
  }

  private void refuse(LazyWorkTable table, BitSet rows, String condition, String reason) {
    if (!stage.target.isKeyless()) {
      stage.refuse(stage.numbers(stage.join(table, rows).and(condition)), reason);
      return;
    }
    BitSet found = new BitSet();
    int number = table.table.copied().size();
    table.scan(
        stage.among(rows) + " AND " + condition,
        row -> found.set(LazyWorkTable.number(row, number)));
    stage.refuse(found, reason);
  }

  /** A query for the rows of the other side that agree with these columns of the table's row. */
  private String related(ForeignKey.Side other, List<String> columns) {
    return IntStream.range(0, columns.size())
        .mapToObj(
            i ->
                OTHER
                    + "."
                    + stage.session.quote(other.columns().get(i))
                    + " = "
                    + own(columns.get(i)))
        .collect(joining(" AND ", "SELECT 1 FROM %s %s WHERE ".formatted(other.sql(), OTHER), ""));
  }

  /** No join finds the rows of a table with no key, so there the staged values stand in. */
  private String own(String column) {
    if (stage.target.isKeyless()) {
      int field = stage.target.columns().stream().map(TableColumn::name).toList().indexOf(column);
      return field < 0 ? "NULL" : MergeTarget.staged(field);
    }
    return stage.target.table().sql() + "." + stage.session.quote(column);
  }
}
