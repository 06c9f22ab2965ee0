package rds.merge.ids;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import rds.Progress;
import rds.database.Join;
import rds.database.Query;
import rds.database.ResultColumn;
import rds.database.Session;
import rds.database.WorkTable;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.merge.outcome.RowNote;
import rds.merge.outcome.StepCounts;
import rds.merge.plan.IdMap;
import rds.merge.plan.LazyWorkTable;
import rds.merge.plan.MergeTarget;
import rds.merge.record.RecordedWrites;
import rds.merge.stage.RowMatch;
import rds.merge.stage.Stage;
import rds.spill.ScratchSpace;
import rds.value.FieldType;
import rds.value.Row;
import rds.value.ValueType;

/**
 * {@code MatchOn}: gives a local row with no key the key of the one new incoming row that matches
 * it.
 */
public final class MatchOnLinks {
  private final Stage stage;
  private final StepCounts tally;
  private final ScratchSpace scratch;
  private final MergeTarget target;
  private final List<TableColumn> id;
  private final List<TableColumn> compared;

  /** The new rows' compared columns, then their keys. */
  private final LazyWorkTable probes;

  private final ColumnUpdate amendment;

  public MatchOnLinks(Stage stage, StepCounts tally, ScratchSpace scratch) {
    this.scratch = scratch;
    this.stage = stage;
    this.tally = tally;
    target = stage.target;
    Table table = target.table();
    id = table.primaryKey().stream().map(name -> table.column(name).orElseThrow()).toList();
    compared = target.matchOn().stream().map(target.columns()::get).toList();
    probes =
        new LazyWorkTable(
            stage.session,
            WorkTable.of(
                table,
                Stream.concat(compared.stream(), target.key().stream()).toList(),
                compared.size()));
    amendment =
        new ColumnUpdate(
            stage.session, table, id, target.key(), null, target.rules().triggersOff());
    if (!stage.session.dialect().hasTemporaryTables()) {
      probes.create();
    }
  }

  /** Links what is certain, and sets doubtful rows aside. */
  public void make(int received, RecordedWrites witness, Progress progress, boolean noting) {
    new ReusedKeys(stage, tally, scratch).setAside();
    tally.requireNoBadRows();
    Session session = stage.session;
    if (!session.hasRows(target.table().sql() + " WHERE " + target.unkeyed(), 1)) {
      return;
    }
    BitSet fresh = new BitSet();
    fresh.set(0, received);
    fresh.andNot(RowMatch.of(stage, stage.rows).matched);
    fresh.andNot(stage.aside());
    if (fresh.isEmpty()) {
      return;
    }
    copy(
        Stream.concat(target.matchOn().stream(), IntStream.range(0, target.keys()).boxed())
            .map(MergeTarget::staged)
            .toList(),
        probes,
        stage.rows.name() + " " + Join.WORK + " WHERE " + stage.among(fresh));
    BitSet certain = certain();
    tally.requireNoBadRows();
    if (!certain.isEmpty()) {
      Stream<String> keys =
          IntStream.range(0, target.keys()).mapToObj(i -> MergeTarget.staged(compared.size() + i));
      copy(
          Stream.concat(id.stream().map(target::qualified), keys).toList(),
          amendment.rows(),
          session.dialect().from(pairs().and(stage.among(certain))));
      if (noting) {
        note(certain);
      }
      tally.count(RowNote.Kind.LINK, amendment.apply(witness, progress).cardinality());
    }
  }

  /** The new rows that match one local row, which no other matches. */
  private BitSet certain() {
    BitSet paired = new BitSet();
    BitSet ambiguous = new BitSet();
    IdMap suitors = new IdMap(ValueType.of(FieldType.TEXT), scratch);
    Row local = new Row();
    scan(
        pairs(),
        List.of(),
        pair -> {
          int number = LazyWorkTable.number(pair, id.size());
          local.clear();
          local.add(pair.bytes(), 0, pair.to(id.size() - 1));
          int first = suitors.number(suitors.put(local, 0, pair, id.size()));
          if (first != number || paired.get(number)) {
            ambiguous.set(first);
            ambiguous.set(number);
          }
          paired.set(number);
        });
    if (!ambiguous.isEmpty()) {
      stage.rows.scan(
          stage.among(ambiguous),
          row ->
              tally.bad(
                  row,
                  0,
                  () ->
                      matched(i -> tally.value(i, row, i))
                          + " is an ambiguous match: several rows with no link share it, here or at the source"));
      ambiguous.stream().forEach(stage::setAside);
    }
    paired.andNot(ambiguous);
    return paired;
  }

  private void note(BitSet linked) {
    BitSet first = new BitSet();
    linked.stream().limit(StepCounts.EXAMPLES).forEach(first::set);
    int probed = id.size() + 1;
    scan(
        pairs().and(stage.among(first)),
        probes.table.columns().subList(0, probes.table.copied().size()),
        row -> {
          String local =
              IntStream.range(0, id.size())
                  .mapToObj(i -> StepCounts.value(id.get(i), row, i))
                  .collect(joining(", "));
          tally.note(
              RowNote.Kind.LINK,
              row,
              probed + compared.size(),
              () ->
                  "the local row "
                      + local
                      + ", by "
                      + matched(i -> tally.value(i, row, probed + target.matchOn().indexOf(i))));
        });
  }

  private String matched(Function<Integer, String> value) {
    return target.matchOn().stream().map(value).collect(joining(", "));
  }

  /** Reads each pair's local id, its number, and these columns of its probe. */
  private void scan(Join join, List<TableColumn> more, Consumer<Row> consumer) {
    StringJoiner list = new StringJoiner(", ");
    List<ValueType> types = new ArrayList<>();
    id.forEach(column -> list.add(target.qualified(column)));
    id.forEach(column -> types.add(column.type()));
    list.add(LazyWorkTable.NUMBER);
    types.add(LazyWorkTable.NUMBER_TYPE);
    more.forEach(column -> list.add(Join.WORK + "." + column.sql()));
    more.forEach(column -> types.add(column.type()));
    stage.session.scan(
        Query.of("SELECT " + list + " FROM " + stage.session.dialect().from(join)),
        ResultColumn.first(types),
        consumer);
  }

  private void copy(List<String> values, LazyWorkTable into, String from) {
    into.clear();
    String columns =
        IntStream.range(0, values.size()).mapToObj(WorkTable::column).collect(joining(", "));
    stage.session.update(
        "INSERT INTO %s (%s, %s) SELECT %s, %s FROM %s"
            .formatted(
                into.name(),
                columns,
                WorkTable.NUMBER,
                String.join(", ", values),
                LazyWorkTable.NUMBER,
                from));
    into.filled();
  }

  private Join pairs() {
    StringJoiner condition = new StringJoiner(" AND ");
    for (int i = 0; i < compared.size(); i++) {
      TableColumn column = compared.get(i);
      condition.add(target.qualified(column) + " = " + MergeTarget.staged(i));
      if (column.type().isText() && column.type().kind() != ValueType.Kind.OTHER) {
        condition.add("TRIM(%s) <> ''".formatted(MergeTarget.staged(i)));
      }
    }
    return new Join(
        target.table().sql(),
        probes.name(),
        compared.stream().map(target::qualified).toList(),
        condition.add(target.unkeyed()).toString(),
        target.table().isIndexed(compared.stream().map(TableColumn::name).toList()));
  }
}
