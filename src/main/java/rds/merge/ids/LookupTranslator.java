package rds.merge.ids;

import static java.util.Objects.requireNonNull;

import java.nio.IntBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import rds.Progress;
import rds.database.schema.Table;
import rds.merge.outcome.StepCounts;
import rds.merge.plan.IdMap;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.MergeTarget;
import rds.merge.plan.ResolvedLookup;
import rds.merge.record.RecordedWrites;
import rds.merge.stage.Stage;
import rds.spill.ScratchSpace;
import rds.value.BadValue;
import rds.value.Row;

/**
 * Translates one step's {@code Lookup} fields as its rows arrive. A reference to a row that has no
 * local id yet, in the same table or, in a circle, in a later one, is left out, and filled in once
 * that row is there.
 */
public final class LookupTranslator {
  private final Stage stage;
  private final ScratchSpace scratch;
  private final MergeTarget target;
  private final Map<Integer, ForwardReferences> forwards = new TreeMap<>();

  /**
   * Those of other tables, which join the forwards if their table turns out to be written later.
   */
  private final Map<Integer, ForwardReferences> spare = new TreeMap<>();

  private @Nullable IdMap[] ids = {};

  public LookupTranslator(Stage stage, StepCounts tally, ScratchSpace scratch) {
    this.stage = stage;
    this.scratch = scratch;
    this.target = stage.target;
    for (int i = target.keys(); i < target.fields().size(); i++) {
      MappedColumn field = target.fields().get(i);
      ResolvedLookup lookup = field.lookup();
      if (lookup != null
          && field.looksUpIn(target.table())
          && ForwardReferences.provider(target, lookup) >= 0) {
        forwards.put(i, new ForwardReferences(stage, tally, scratch, i, lookup));
      } else if (lookup != null && field.column().nullable()) {
        spare.put(i, new ForwardReferences(stage, tally, scratch, i, lookup));
      }
    }
  }

  /** Lets references to these tables wait for them, and says whether there are any. */
  public boolean awaitRowsOf(List<Table> later) {
    int before = forwards.size();
    spare.forEach(
        (field, forward) -> {
          if (later.stream().anyMatch(target.fields().get(field)::looksUpIn)) {
            forwards.put(field, forward);
          }
        });
    return forwards.size() > before;
  }

  public boolean mayLookForward() {
    return !forwards.isEmpty();
  }

  public boolean areWaiting() {
    return !waiting().isEmpty();
  }

  /** Reads the tables looked up in, before the first row. */
  public void open() {
    forwards.values().forEach(ForwardReferences::clear);
    ids =
        target.fields().stream()
            .map(MappedColumn::lookup)
            .map(lookup -> lookup == null ? null : lookup.read(stage.session, scratch))
            .toArray(IdMap[]::new);
  }

  /**
   * Replaces the batch's last value, this field of row {@code number}, or takes it off and throws.
   */
  public void translate(int field, Row batch, int number) throws BadValue {
    int at = batch.size() - 1;
    IdMap known = requireNonNull(ids[field]);
    int entry = known.find(batch, at);
    ForwardReferences forward = entry < 0 ? forwards.get(field) : null;
    if (forward != null) {
      forward.add(batch, number);
    }
    batch.truncate(at);
    if (forward != null) {
      batch.addAbsent();
    } else if (entry < 0 || known.isAmbiguous(entry)) {
      throw new BadValue(
          requireNonNull(target.fields().get(field).lookup())
              .matching(entry < 0 ? "no row" : "several rows"));
    } else {
      known.give(entry, batch);
    }
  }

  /**
   * Sets aside the rows that wait for one that is not coming, and in turn those that wait for them.
   */
  public void close(int rows) {
    ids = new IdMap[0];
    List<ForwardReferences> waiting =
        waiting().stream().filter(each -> !spare.containsValue(each)).toList();
    if (waiting.isEmpty()) {
      return;
    }
    // Who waits for whom: each row's first need, and for each need its row and the next need.
    IntBuffer first = scratch.buffer(Math.multiplyExact(4, rows)).asIntBuffer();
    IntBuffer needs = scratch.buffer(Math.multiplyExact(8 * waiting.size(), rows)).asIntBuffer();
    BitSet stranded = new BitSet();
    for (ForwardReferences forward : waiting) {
      forward.needs(
          (number, provider) -> {
            if (provider < 0) {
              stranded.set(number);
            } else {
              needs.put(number).put(first.get(provider));
              first.put(provider, needs.position());
            }
          });
    }
    IntBuffer queue = scratch.buffer(4 * (stranded.isEmpty() ? 0 : rows)).asIntBuffer();
    stranded.stream().forEach(queue::put);
    for (int done = 0; done < queue.position(); done++) {
      for (int need = first.get(queue.get(done)); need > 0; need = needs.get(need - 1)) {
        int number = needs.get(need - 2);
        if (!stranded.get(number)) {
          stranded.set(number);
          queue.put(number);
        }
      }
    }
    if (!stranded.isEmpty()) {
      waiting.forEach(forward -> forward.strand(stranded));
    }
  }

  /** As {@link ForwardReferences#fillIn}, for every field. */
  public BitSet fillIn(RecordedWrites witness, Progress progress, boolean last) {
    BitSet changed = new BitSet();
    waiting().forEach(forward -> changed.or(forward.fillIn(witness, progress, last)));
    return changed;
  }

  private List<ForwardReferences> waiting() {
    return forwards.values().stream().filter(ForwardReferences::isWaiting).toList();
  }
}
