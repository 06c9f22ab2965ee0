package rds.merge.stage;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Optional;
import java.util.stream.IntStream;
import rds.database.Join;
import rds.database.schema.TableColumn;
import rds.merge.plan.LazyWorkTable;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.SelectList;
import rds.value.Row;
import rds.value.ValueType;

/** How a work table's rows stand to the local ones: which have one, and which of those differ. */
public final class RowMatch {
  public final Stage stage;
  public final BitSet matched = new BitSet();
  public final BitSet changed = new BitSet();

  /** Unless staged keys repeat, this is how many local rows have a staged one. */
  public long pairs;

  /** Whether some key matched without being the same, as {@code ab} may match {@code AB}. */
  public boolean respelled;

  private final BitSet equal = new BitSet();

  private final Join join;
  private final int[] fields;

  /** Told of a pair: the number, then each compared field's local and incoming value. */
  public interface Pairs {
    void accept(Row pair, int[] differing);
  }

  private RowMatch(Stage stage, LazyWorkTable workTable) {
    this.stage = stage;
    this.join = stage.target.join(workTable.table);
    this.fields =
        IntStream.range(0, workTable.table.copied().size())
            .filter(i -> stage.target.fields().get(i).role() == MappedColumn.Role.SYNCED)
            .toArray();
  }

  public static RowMatch none(Stage stage) {
    return new RowMatch(stage, stage.rows);
  }

  public static RowMatch of(Stage stage, LazyWorkTable workTable) {
    return of(stage, workTable, "1 = 1");
  }

  public static RowMatch of(Stage stage, LazyWorkTable workTable, BitSet rows) {
    return of(stage, workTable, stage.among(rows));
  }

  private static RowMatch of(Stage stage, LazyWorkTable workTable, String condition) {
    RowMatch match = new RowMatch(stage, workTable);
    int keys = stage.target.keys();
    Optional<String> anyDiffers = match.differs();
    if (anyDiffers.isEmpty()) {
      match.pairs(
          condition,
          (pair, fields) ->
              match.add(pair, fields.length > 0, fields.length > 0 && fields[0] < keys));
      return match;
    }
    String state =
        "CASE WHEN %s THEN 2 WHEN %s THEN 1 ELSE 0 END"
            .formatted(match.differs(0, keys).orElseThrow(), anyDiffers.get());
    SelectList list = new SelectList().number(LazyWorkTable.NUMBER).number(state);
    list.scan(
        stage.session,
        match.from(condition),
        row -> match.add(row, LazyWorkTable.number(row, 1) > 0, LazyWorkTable.number(row, 1) > 1));
    return match;
  }

  private void add(Row pair, boolean differs, boolean keyDiffers) {
    int number = LazyWorkTable.number(pair, 0);
    pairs++;
    matched.set(number);
    (differs ? changed : equal).set(number);
    respelled |= keyDiffers;
  }

  /** The changed rows, less those that share a key and equal one of its local rows. */
  public BitSet equalToNone() {
    return RowNumbers.without(changed, equal);
  }

  /** The numbers below {@code rows} that have no local row, and are not set aside. */
  public BitSet unmatched(int rows) {
    BitSet unmatched = new BitSet();
    unmatched.set(0, rows);
    unmatched.andNot(matched);
    unmatched.andNot(stage.aside());
    return unmatched;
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
            differs -> stage.session.hasRows(from(stage.among(rows) + " AND (" + differs + ")"), 1))
        .orElse(true);
  }

  /** A condition that a pair differs, where the engine's SQL can tell exactly. */
  private Optional<String> differs() {
    return differs(0, fields.length);
  }

  /**
   * A balanced tree of ORs, because engines limit the depth of an expression, and tables can be
   * very wide.
   */
  private Optional<String> differs(int from, int to) {
    if (to - from == 1) {
      TableColumn column = column(fields[from]);
      String incoming = "(" + stage.incoming(fields[from]) + ")";
      return stage
          .session
          .dialect()
          .differs(column.type(), stage.target.qualified(column), incoming);
    }
    int middle = (from + to) / 2;
    return differs(from, middle)
        .flatMap(left -> differs(middle, to).map(right -> "(" + left + " OR " + right + ")"));
  }

  /** Compares pairs here, value by value. {@code differing} holds positions among the compared. */
  public void pairs(String condition, Pairs consumer) {
    SelectList list = new SelectList().number(LazyWorkTable.NUMBER);
    ValueType[] types =
        IntStream.of(fields).mapToObj(i -> column(i).type()).toArray(ValueType[]::new);
    for (int i = 0; i < fields.length; i++) {
      list.add(stage.target.qualified(column(fields[i])), types[i]);
      list.add(stage.incoming(fields[i]), types[i]);
    }
    list.scan(
        stage.session,
        from(condition),
        pair ->
            consumer.accept(
                pair,
                IntStream.range(0, fields.length)
                    .filter(i -> !types[i].same(pair, local(i), local(i) + 1))
                    .toArray()));
  }

  /** Where a pair has a compared field's local value. The incoming one follows it. */
  public static int local(int field) {
    return 1 + 2 * field;
  }

  private String from(String condition) {
    return stage.session.dialect().from(join.and(condition));
  }

  private TableColumn column(int field) {
    return stage.target.fields().get(field).column();
  }
}
