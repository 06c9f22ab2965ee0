package rds.merge;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import rds.database.Join;
import rds.database.Pick;
import rds.database.Query;
import rds.database.TableColumn;
import rds.value.Row;
import rds.value.ValueType;

/** How a work table's rows stand to the local ones: which have one, and which of those differ. */
final class Match {
  final BitSet matched = new BitSet();
  final BitSet changed = new BitSet();

  /** Unless staged keys repeat, this is how many local rows have a staged one. */
  long pairs;

  /** Whether some key matched without being the same, as {@code ab} may match {@code AB}. */
  boolean respelled;

  private final Stage stage;
  private final Join join;
  private final int[] fields;

  /** Told of a pair: the number, then each compared field's local and incoming value. */
  interface Pairs {
    void accept(Row pair, int[] differing);
  }

  private Match(Stage stage, Work work) {
    this.stage = stage;
    this.join = stage.target.join(work.table);
    this.fields =
        IntStream.range(0, work.table.copied().size())
            .filter(i -> stage.target.fields().get(i).role() == Mapped.Role.SYNCED)
            .toArray();
  }

  static Match none(Stage stage) {
    return new Match(stage, stage.rows);
  }

  static Match of(Stage stage, Work work) {
    return of(stage, work, "1 = 1");
  }

  static Match of(Stage stage, Work work, BitSet rows) {
    return of(stage, work, stage.among(rows));
  }

  private static Match of(Stage stage, Work work, String condition) {
    Match match = new Match(stage, work);
    int keys = stage.target.keys();
    Optional<String> anyDiffers = match.differs();
    if (anyDiffers.isEmpty()) {
      match.pairs(
          condition,
          (pair, differing) ->
              match.add(
                  Work.number(pair, 0),
                  differing.length > 0,
                  differing.length > 0 && differing[0] < keys));
      return match;
    }
    String state =
        "CASE WHEN %s THEN 2 WHEN %s THEN 1 ELSE 0 END"
            .formatted(match.differs(0, keys).orElseThrow(), anyDiffers.get());
    String sql =
        "SELECT %s, %s FROM %s"
            .formatted(Work.NUMBER, state, stage.session.dialect().from(match.join.and(condition)));
    stage.session.scan(
        Query.of(sql),
        Pick.first(List.of(Work.NUMBER_TYPE, Work.NUMBER_TYPE)),
        row -> match.add(Work.number(row, 0), Work.number(row, 1) > 0, Work.number(row, 1) > 1));
    return match;
  }

  private void add(int number, boolean differs, boolean keyDiffers) {
    pairs++;
    matched.set(number);
    if (differs) {
      changed.set(number);
    }
    respelled |= keyDiffers;
  }

  /** Leaves out the pairs that are already equal, where SQL can tell. */
  Join narrowed(Join all) {
    return differs().map(all::and).orElse(all);
  }

  /** Whether any of these rows may differ in this field. */
  boolean differsIn(int field, BitSet rows) {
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
  void pairs(String condition, Pairs consumer) {
    StringJoiner list = new StringJoiner(", ").add(Work.NUMBER);
    List<ValueType> types = new ArrayList<>(List.of(Work.NUMBER_TYPE));
    for (int field : fields) {
      list.add(stage.target.qualified(column(field))).add(stage.incoming(field));
      types.addAll(List.of(column(field).type(), column(field).type()));
    }
    stage.session.scan(
        Query.of("SELECT " + list + " FROM " + stage.session.dialect().from(join.and(condition))),
        Pick.first(types),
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
