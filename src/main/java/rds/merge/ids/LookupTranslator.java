package rds.merge.ids;

import static java.util.Objects.requireNonNull;

import java.nio.IntBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import rds.database.schema.Table;
import rds.merge.plan.IdMap;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.MergeTarget;
import rds.merge.plan.ResolvedLookup;
import rds.merge.record.RecordedWrites;
import rds.merge.stage.RowBatcher;
import rds.merge.stage.Stage;
import rds.spill.ScratchSpace;
import rds.value.BadValue;
import rds.value.Row;

/**
 * Translates one step's {@code Lookup} fields as its rows arrive. A reference to a row that has no
 * local id yet, in the same table or, in a circle, in a later one, is left out, and filled in once
 * that row is there.
 */
public final class LookupTranslator implements RowBatcher.Translator {
  private final Stage stage;
  private final ScratchSpace scratch;
  private final MergeTarget target;

  /** By field, the references that may be to rows which are yet to be written. */
  private final Map<Integer, ForwardReferences> deferred = new TreeMap<>();

  /** Those to other tables. They are deferred only if that table is written after this one. */
  private final Map<Integer, ForwardReferences> toOtherTables = new TreeMap<>();

  private @Nullable IdMap[] ids = {};

  public LookupTranslator(Stage stage, ScratchSpace scratch) {
    this.stage = stage;
    this.scratch = scratch;
    this.target = stage.target;
    for (int i = target.keys(); i < target.fields().size(); i++) {
      MappedColumn field = target.fields().get(i);
      ResolvedLookup lookup = field.lookup();
      if (lookup != null
          && field.looksUpIn(target.table())
          && ForwardReferences.idField(target, lookup) >= 0) {
        deferred.put(i, new ForwardReferences(stage, scratch, i, lookup));
      } else if (lookup != null && field.column().nullable()) {
        toOtherTables.put(i, new ForwardReferences(stage, scratch, i, lookup));
      }
    }
  }

  /** Lets references to these tables wait for them, and says whether there are any. */
  public boolean awaitRowsOf(List<Table> later) {
    int before = deferred.size();
    toOtherTables.forEach(
        (field, references) -> {
          if (later.stream().anyMatch(target.fields().get(field)::looksUpIn)) {
            deferred.put(field, references);
          }
        });
    return deferred.size() > before;
  }

  public boolean hasForwardReferences() {
    return !deferred.isEmpty();
  }

  public boolean areWaiting() {
    return !waiting().isEmpty();
  }

  @Override
  public void open() {
    deferred.values().forEach(ForwardReferences::clear);
    ids =
        target.fields().stream()
            .map(MappedColumn::lookup)
            .map(lookup -> lookup == null ? null : lookup.read(stage.session, scratch))
            .toArray(IdMap[]::new);
  }

  @Override
  public void translate(int field, Row batch, int number) throws BadValue {
    int at = batch.size() - 1;
    IdMap known = requireNonNull(ids[field]);
    int entry = known.find(batch, at);
    ForwardReferences references = entry < 0 ? deferred.get(field) : null;
    if (references != null) {
      references.add(batch, number);
    }
    batch.truncate(at);
    if (references != null) {
      batch.addAbsent();
    } else if (entry < 0 || known.isAmbiguous(entry)) {
      throw new BadValue(
          requireNonNull(target.fields().get(field).lookup())
              .matching(entry < 0 ? "no row" : "several rows"));
    } else {
      known.addValueTo(entry, batch);
    }
  }

  /**
   * Sets aside the rows that wait for one that is not coming, and in turn those that wait for them.
   */
  public void setAsideOrphans(int rows) {
    ids = new IdMap[0];
    List<ForwardReferences> waiting =
        waiting().stream().filter(each -> !toOtherTables.containsValue(each)).toList();
    if (waiting.isEmpty()) {
      return;
    }
    // For each row, a linked list of the rows that refer to it. A link is a row's number and the
    // position of the next link, and a list starts at the row's entry in the first buffer.
    IntBuffer first = scratch.buffer(Math.multiplyExact(4, rows)).asIntBuffer();
    IntBuffer links = scratch.buffer(Math.multiplyExact(8 * waiting.size(), rows)).asIntBuffer();
    BitSet orphans = new BitSet();
    for (ForwardReferences references : waiting) {
      references.dependencies(
          (number, referred) -> {
            if (referred < 0) {
              orphans.set(number);
            } else {
              links.put(number).put(first.get(referred));
              first.put(referred, links.position());
            }
          });
    }
    IntBuffer queue = scratch.buffer(4 * (orphans.isEmpty() ? 0 : rows)).asIntBuffer();
    orphans.stream().forEach(queue::put);
    for (int done = 0; done < queue.position(); done++) {
      for (int link = first.get(queue.get(done)); link > 0; link = links.get(link - 1)) {
        int number = links.get(link - 2);
        if (!orphans.get(number)) {
          orphans.set(number);
          queue.put(number);
        }
      }
    }
    if (!orphans.isEmpty()) {
      waiting.forEach(references -> references.setAsideOrphans(orphans));
    }
  }

  /** As {@link ForwardReferences#fillIn}, for every field. */
  public BitSet fillIn(RecordedWrites writes, boolean last) {
    BitSet changed = new BitSet();
    waiting().forEach(references -> changed.or(references.fillIn(writes, last)));
    return changed;
  }

  private List<ForwardReferences> waiting() {
    return deferred.values().stream().filter(ForwardReferences::isWaiting).toList();
  }
}
