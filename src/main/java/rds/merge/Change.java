package rds.merge;

import static java.util.stream.Collectors.joining;

import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import rds.database.Join;
import rds.database.Refusal;
import rds.database.Table;
import rds.database.TableColumn;
import rds.database.TableSchema;

/** One kind of write to one table, and the work rows for which it is still to be made. */
final class Change {
  final RowNote.Kind kind;
  final Stage stage;
  final Tally tally;
  final BitSet pending;
  private final Match match;

  /** The table's references to itself that can be NULL for a moment, by field or else by name. */
  private final List<TableColumn> selfReferences;

  Change(RowNote.Kind kind, Stage stage, Match match, Tally tally, BitSet pending) {
    this.kind = kind;
    this.stage = stage;
    this.match = match;
    this.tally = tally;
    this.pending = pending;
    Table table = stage.target.table();
    List<TableColumn> columns =
        kind == RowNote.Kind.DELETE
            ? table.columns()
            : stage.target.columns().subList(stage.target.keys(), stage.target.fields().size());
    selfReferences =
        columns.stream()
            .filter(
                column ->
                    column.nullable()
                        && !pending.isEmpty()
                        && TableSchema.of(stage.session, table).foreignKeys().stream()
                            .anyMatch(
                                key ->
                                    key.parent().isIn(table)
                                        && key.child().columns().contains(column.name())))
            .toList();
    stage.expect(pending.cardinality());
  }

  Work work() {
    return kind == RowNote.Kind.DELETE ? stage.keys : stage.rows;
  }

  /** Writes these rows, or none of them and says why. */
  Optional<String> attempt(BitSet rows, Witness witness) {
    Optional<String> refusal = attempt(rows, List.of(), witness);
    // Some engines check a reference row by row, so that the order of rows would matter.
    boolean mayDetach =
        kind != RowNote.Kind.UPDATE
            && !selfReferences.isEmpty()
            && (kind == RowNote.Kind.DELETE || rows.cardinality() > 1);
    return refusal.isPresent() && mayDetach && attempt(rows, selfReferences, witness).isEmpty()
        ? Optional.empty()
        : refusal;
  }

  private Optional<String> attempt(BitSet rows, List<TableColumn> detached, Witness witness) {
    long[] written = {rows.cardinality()};
    Optional<String> refusal =
        witness.attempt(
            () -> {
              switch (kind) {
                case INSERT ->
                    witness.insert(stage.target, () -> join(rows), () -> insert(rows, detached));
                case UPDATE -> written[0] = update(rows, witness);
                default -> delete(rows, detached, witness);
              }
              requireCovered(rows);
            });
    if (refusal.isEmpty()) {
      tally.count(kind, written[0]);
      pending.andNot(rows);
    }
    return refusal;
  }

  private long update(BitSet rows, Witness witness) {
    Map<String, String> values = new LinkedHashMap<>();
    List<Mapped> fields = stage.target.fields();
    for (int i = match.respelled ? 0 : stage.target.keys(); i < fields.size(); i++) {
      Mapped field = fields.get(i);
      boolean fixedKey =
          i < stage.target.keys() && field.column().fill() == TableColumn.Fill.IDENTITY;
      if (field.role() != Mapped.Role.INITIAL && !fixedKey) {
        values.put(field.column().sql(), stage.incoming(i));
      }
    }
    Join pairs = join(rows);
    String sql =
        stage.session.dialect().update(match.differs().map(pairs::and).orElse(pairs), values);
    long[] updated = {0};
    witness.update(stage.target, pairs, values, () -> updated[0] = run(sql));
    return updated[0];
  }

  private void insert(BitSet rows, List<TableColumn> detached) {
    List<TableColumn> columns = stage.target.columns();
    List<Integer> defaulted =
        stage.absent().keySet().stream()
            .filter(i -> columns.get(i).fill() != TableColumn.Fill.NOTHING)
            .toList();
    insert(rows, defaulted, Set.of(), detached);
    if (!detached.isEmpty()) {
      Map<String, String> values = new LinkedHashMap<>();
      detached.forEach(column -> values.put(column.sql(), stage.incoming(columns.indexOf(column))));
      run(stage.session.dialect().update(join(rows), values));
    }
  }

  /** A column gets its default only by being left out, so rows go by which of those they lack. */
  private void insert(
      BitSet rows, List<Integer> undecided, Set<Integer> omitted, List<TableColumn> detached) {
    if (rows.isEmpty()) {
      return;
    }
    if (!undecided.isEmpty()) {
      BitSet lacking = (BitSet) rows.clone();
      lacking.and(stage.absent().get(undecided.get(0)));
      BitSet having = (BitSet) rows.clone();
      having.andNot(lacking);
      Set<Integer> more = new HashSet<>(omitted);
      more.add(undecided.get(0));
      insert(having, undecided.subList(1, undecided.size()), omitted, detached);
      insert(lacking, undecided.subList(1, undecided.size()), more, detached);
      return;
    }
    List<TableColumn> all = stage.target.columns();
    List<Integer> given =
        IntStream.range(0, all.size()).filter(i -> !omitted.contains(i)).boxed().toList();
    String values =
        given.stream()
            .map(
                i ->
                    detached.contains(all.get(i))
                        ? "NULLIF(%s, %1$s)".formatted(Target.staged(i))
                        : Target.staged(i))
            .collect(joining(", "));
    String head =
        stage
            .session
            .dialect()
            .insert(stage.target.table().sql(), given.stream().map(all::get).toList());
    run(
        "%s SELECT %s FROM %s %s WHERE %s"
            .formatted(head, values, stage.rows.name(), Join.WORK, stage.among(rows)));
  }

  private void delete(BitSet rows, List<TableColumn> detached, Witness witness) {
    Join pairs = join(rows);
    witness.delete(stage.target, pairs, () -> delete(pairs, detached));
  }

  private void delete(Join pairs, List<TableColumn> detached) {
    if (!detached.isEmpty()) {
      Map<String, String> values = new LinkedHashMap<>();
      detached.forEach(
          column ->
              values.put(
                  column.sql(), "NULLIF(%s, %1$s)".formatted(stage.target.qualified(column))));
      run(stage.session.dialect().update(pairs, values));
    }
    run(stage.session.dialect().delete(pairs));
  }

  /** A row written outside the criteria would never match again, and be added on every run. */
  private void requireCovered(BitSet rows) {
    if (kind != RowNote.Kind.DELETE && stage.target.criteria() != null) {
      long covered =
          stage.session.count(
              "SELECT COUNT(DISTINCT %s) FROM %s"
                  .formatted(Work.NUMBER, stage.session.dialect().from(join(rows))));
      if (covered < rows.cardinality()) {
        throw new Refusal("it would not meet this step's <SQLCriteria>");
      }
    }
  }

  private Join join(BitSet rows) {
    return stage.target.join(work().table).and(stage.among(rows));
  }

  private long run(String sql) {
    return stage.session.update(sql);
  }
}
