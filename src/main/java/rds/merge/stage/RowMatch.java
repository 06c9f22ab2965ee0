package rds.merge.stage;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import rds.database.Join;
import rds.database.Query;
import rds.database.ResultColumn;
import rds.database.schema.TableColumn;
import rds.merge.plan.LazyWorkTable;
import rds.merge.plan.MappedColumn;
import rds.value.Row;
import rds.value.ValueType;

/** How a work table's rows stand to the local ones: which have one, and which of those differ. */
public final class RowMatch {
  public final BitSet matched = new BitSet();
  public final BitSet changed = new BitSet();

  /** Unless staged keys repeat, this is how many local rows have a staged one. */
  public long pairs;

  /** Whether some key matched without being the same, as {@code ab} may match {@code AB}. */
  public boolean respelled;

  private final BitSet equal = new BitSet();
  private final Stage stage;
  private final Join join;
  private final int[] fields;

  /** Told of a pair: the number, then each compared field's local and incoming value. */
  public interface Pairs {
    void accept(Row pair, int[] differing);
  }

  private RowMatch(Stage stage, LazyWorkTable work) {
    this.stage = stage;
    this.join = stage.target.join(work.table);
    this.fields =
        IntStream.range(0, work.table.copied().size())
            .filter(i -> stage.target.fields().get(i).role() == MappedColumn.Role.SYNCED)
            .toArray();
  }

  public static RowMatch none(Stage stage) {
    return new RowMatch(stage, stage.rows);
  }

  public static RowMatch of(Stage stage, LazyWorkTable work) {
    return of(stage, work, "1 = 1");
  }

  public static RowMatch of(Stage stage, LazyWorkTable work, BitSet rows) {
    return of(stage, work, stage.among(rows));
  }

  private static RowMatch of(Stage stage, LazyWorkTable work, String condition) {
    RowMatch match = new RowMatch(stage, work);
    int keys = stage.target.keys();
    Optional<String> anyDiffers = match.differs();
    if (anyDiffers.isEmpty()) {
      match.pairs(
          condition,
          (pair, differing) ->
              match.add(
                  LazyWorkTable.number(pair, 0),
                  differing.length > 0,
                  differing.length > 0 && differing[0] < keys));
      return match;
    }
    String state =
        "CASE WHEN %s THEN 2 WHEN %s THEN 1 ELSE 0 END"
            .formatted(match.differs(0, keys).orElseThrow(), anyDiffers.get());
    String sql =
        "SELECT %s, %s FROM %s"
            .formatted(
                LazyWorkTable.NUMBER,
                state,
                stage.session.dialect().from(match.join.and(condition)));
    stage.session.scan(
        Query.of(sql),
        ResultColumn.first(List.of(LazyWorkTable.NUMBER_TYPE, LazyWorkTable.NUMBER_TYPE)),
        row ->
            match.add(
                LazyWorkTable.number(row, 0),
                LazyWorkTable.number(row, 1) > 0,
                LazyWorkTable.number(row, 1) > 1));
    return match;
  }

  private void add(int number, boolean differs, boolean keyDiffers) {
    pairs++;
    matched.set(number);
    (differs ? changed : equal).set(number);
    respelled |= keyDiffers;
  }

  /** The changed rows, less those that share a key and equal one of its local rows. */
  public BitSet equalToNone() {
    return RowNumbers.without(changed, equal);
  }

  /** Leaves out the pairs that are already equal, where SQL can tell. */
  public Join narrowed(Join all) {
    return differs().map(all::and).orElse(all);
  }

  /** Whether any of these rows may differ in this field. */
  public boolean differsIn(int field, BitSet rows) {
    int at = Arrays.binarySearch(fields, field);
    return differs(at, at + 1)
        .map(
            differs ->
                stage.session.hasRows(
                    stage
                        .session
                        .dialect()
                        .from(join.and(stage.among(rows)).and("(" + differs + ")")),
                    1))
        .orElse(true);
  }

  /** A condition that a pair differs, where the engine's SQL can tell exactly. */
  private Optional<String> differs() {
    return differs(0, fields.length);
  }

  /** Halved, because engines limit the depth of an expression, and tables can be very wide. */
  private Optional<String> differs(int from, int to) {
    if (to - from == 1) {
      TableColumn column = column(fields[from]);
      return stage
          .session
          .dialect()
          .differs(
              column.type(),
              stage.target.qualified(column),
              "(" + stage.incoming(fields[from]) + ")");
    }
    int middle = (from + to) / 2;
    return differs(from, middle)
        .flatMap(left -> differs(middle, to).map(right -> "(" + left + " OR " + right + ")"));
  }

  /** Compares pairs here, value by value. {@code differing} holds positions among the compared. */
  public void pairs(String condition, Pairs consumer) {
    StringJoiner list = new StringJoiner(", ").add(LazyWorkTable.NUMBER);
    List<ValueType> types = new ArrayList<>(List.of(LazyWorkTable.NUMBER_TYPE));
    for (int field : fields) {
      list.add(stage.target.qualified(column(field))).add(stage.incoming(field));
      types.addAll(List.of(column(field).type(), column(field).type()));
    }
    stage.session.scan(
        Query.of("SELECT " + list + " FROM " + stage.session.dialect().from(join.and(condition))),
        ResultColumn.first(types),
        pair ->
            consumer.accept(
                pair,
                IntStream.range(0, fields.length)
                    .filter(i -> !types.get(1 + 2 * i).same(pair, 1 + 2 * i, 2 + 2 * i))
                    .toArray()));
  }

  private TableColumn column(int field) {
    return stage.target.fields().get(field).column();
  }
}
