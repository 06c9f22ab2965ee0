package rds.merge.stage;

import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import rds.database.schema.TableColumn;
import rds.merge.plan.LazyWorkTable;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.MergeTarget;
import rds.merge.plan.SelectList;
import rds.spill.RowMarks;
import rds.spill.ScratchSpace;
import rds.spill.Spool;
import rds.value.Row;

/**
 * Pairs each staged row of a table with no key with one local row that equals it. Both are compared
 * here, as the database has stored them, so no collation blurs them and no type needs an equality.
 *
 * @param unmatched the numbers of the staged rows that are left over
 * @param local the synced values of the local rows that were asked for
 * @param localRows how many those are
 */
public record BagMatch(BitSet unmatched, Spool local, int localRows) {
  /**
   * Also lists the local rows that are left over.
   *
   * @param among the local rows for which the staged ones speak
   */
  public static BagMatch withSurplus(
      Stage stage, Consumer<Consumer<Row>> among, ScratchSpace scratch) {
    try (Pairing pairing = new Pairing(stage, scratch)) {
      among.accept(pairing::offer);
      pairing.pair(row -> {});
      if (pairing.unpaired > 0) {
        among.accept(
            row -> {
              if (pairing.take(row)) {
                pairing.list(row);
              }
            });
      }
      return pairing.result();
    }
  }

  /**
   * Also lists the local rows that are paired.
   *
   * @param apart local rows that are paired with none
   */
  public static BagMatch withPaired(
      Stage stage, Consumer<Consumer<Row>> apart, ScratchSpace scratch) {
    try (Pairing pairing = new Pairing(stage, scratch)) {
      covered(stage).accept(pairing::offer);
      apart.accept(pairing::take);
      pairing.pair(pairing::list);
      return pairing.result();
    }
  }

  /** Reads the synced values of all local rows that the step covers. */
  public static Consumer<Consumer<Row>> covered(Stage stage) {
    MergeTarget target = stage.target;
    List<TableColumn> columns = target.synced().stream().map(MappedColumn::column).toList();
    SelectList list = new SelectList().add(target.table().sql(), columns);
    return out -> list.scan(stage.session, target.covered(), out);
  }

  /** Where the compared values stand in a staged row, and in a listed one. */
  public static int[] compared(MergeTarget target) {
    return IntStream.range(0, target.synced().size()).toArray();
  }

  private static final class Pairing implements AutoCloseable {
    private final Stage stage;
    private final int[] compared;
    private final ScratchSpace own;
    private final RowMarks counts;
    private final BitSet unmatched = new BitSet();
    private final Spool listed;
    private int listedRows;
    private long unpaired;

    Pairing(Stage stage, ScratchSpace scratch) {
      this.stage = stage;
      compared = compared(stage.target);
      own = scratch.another();
      counts = new RowMarks(own);
      listed = scratch.spool();
    }

    void offer(Row local) {
      counts.add(local, compared, 1);
      unpaired++;
    }

    boolean take(Row row) {
      boolean taken = counts.take(row, compared);
      unpaired -= taken ? 1 : 0;
      return taken;
    }

    void pair(Consumer<Row> paired) {
      if (!stage.rows.exists()) {
        return;
      }
      BitSet aside = stage.aside();
      stage.rows.scan(
          "1 = 1",
          row -> {
            int number = LazyWorkTable.number(row, stage.target.fields().size());
            if (aside.get(number)) {
              return;
            }
            if (take(row)) {
              paired.accept(row);
            } else {
              unmatched.set(number);
            }
          });
    }

    void list(Row row) {
      listed.add(row);
      listedRows++;
    }

    BagMatch result() {
      return new BagMatch(unmatched, listed, listedRows);
    }

    @Override
    public void close() {
      own.close();
    }
  }
}
