package rds.merge.twoway;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import rds.merge.base.BaseHead;
import rds.merge.base.Edit;
import rds.merge.base.PackedValues;
import rds.merge.plan.MergeTarget;
import rds.spill.Spool;
import rds.value.Row;

/** The edits that a run's transaction leaves for one step to send once it has committed. */
public final class Outgoing implements AutoCloseable {
  private final Path scratch;
  private final Set<String> heldBack = new HashSet<>();
  private @Nullable Plan plan;
  private boolean holdsConflicts;
  private boolean hasLosses;
  private Edits upserts;
  private Edits deletes;

  /**
   * What the edits belong to.
   *
   * @param head to be saved once they have all been answered, since it says that they were found
   * @param rank greater than those of the tables that this one refers to
   */
  public record Plan(MergeTarget target, BaseHead head, int rank) {}

  /** Edits on disk, in order. */
  public static final class Edits implements AutoCloseable {
    private final Spool spool;
    private final Row buffer = new Row();
    private long count;

    public Edits(Path scratch) {
      spool = new Spool(scratch);
    }

    public void add(Edit edit) {
      byte[] bytes = edit.addTo(new PackedValues()).toBytes();
      buffer.clear();
      buffer.add(bytes, 0, bytes.length);
      spool.add(buffer);
      count++;
    }

    public long count() {
      return count;
    }

    public void forEach(Consumer<Edit> consumer) {
      spool.forEach(
          row ->
              consumer.accept(
                  Edit.next(
                      ByteBuffer.wrap(Arrays.copyOfRange(row.bytes(), row.from(0), row.to(0))))));
    }

    @Override
    public void close() {
      spool.close();
    }
  }

  public Outgoing(Path scratch) {
    this.scratch = scratch;
    upserts = new Edits(scratch);
    deletes = new Edits(scratch);
  }

  /** Forgets what an earlier attempt has left. */
  void begin(Plan next) {
    close();
    upserts = new Edits(scratch);
    deletes = new Edits(scratch);
    heldBack.clear();
    holdsConflicts = false;
    hasLosses = false;
    plan = next;
  }

  void add(Edit edit) {
    (edit.after() == null ? deletes : upserts).add(edit);
  }

  void noteLosses() {
    hasLosses = true;
  }

  /** Whether the run's report has values that lost, which are stored until it ends. */
  public boolean hasLosses() {
    return hasLosses;
  }

  void noteConflict() {
    holdsConflicts = true;
  }

  /** Whether some edits stay here until someone chooses a side. */
  public boolean holdsConflicts() {
    return holdsConflicts;
  }

  public Optional<Plan> plan() {
    return Optional.ofNullable(plan);
  }

  public Edits upserts() {
    return upserts;
  }

  public Edits deletes() {
    return deletes;
  }

  public long count() {
    return upserts.count() + deletes.count();
  }

  /** The local ids of new rows that must wait for a conflict of the row that they refer to. */
  public Set<String> heldBack() {
    return heldBack;
  }

  @Override
  public void close() {
    upserts.close();
    deletes.close();
  }
}
