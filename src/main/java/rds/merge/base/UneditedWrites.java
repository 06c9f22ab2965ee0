package rds.merge.base;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import rds.database.Session;
import rds.database.schema.Table;
import rds.merge.plan.MergeTarget;
import rds.merge.record.CascadeWatcher;
import rds.spill.BlobMap;
import rds.spill.ScratchSpace;

/**
 * Changes the base along with writes that are nobody's edit: those of an undo, a replay, or a run's
 * cascade. Undoing a run that fetched a row must not delete that row at the source.
 */
public final class UneditedWrites implements CascadeWatcher {
  private record Watched(BaseHead head, MergeTarget target, BlobMap before) {}

  /** By id, the two versions of each row that was written. */
  private record Written(BaseHead head, BlobMap before, BlobMap after) {}

  private final Session session;
  private final ScratchSpace scratch;
  private final List<Written> written = new ArrayList<>();

  public UneditedWrites(Session session, ScratchSpace scratch) {
    this.session = session;
    this.scratch = scratch;
  }

  /** Notes what the writing does to those of these tables that two-way steps fill. */
  @Override
  public void watch(List<Table> tables, Runnable writing) {
    if (tables.isEmpty()) {
      writing.run();
      return;
    }
    try (ScratchSpace space = scratch.another()) {
      List<Watched> watched = new ArrayList<>();
      for (BaseHead head : BaseHead.all(session)) {
        String filled = session.locate(head.layout().table()).orElse("");
        tables.stream()
            .filter(table -> table.sql().equals(filled))
            .findFirst()
            .flatMap(table -> head.layout().target(session, table))
            .ifPresent(target -> watched.add(new Watched(head, target, rows(head, target, space))));
      }
      writing.run();
      watched.forEach(each -> note(each, rows(each.head(), each.target(), space)));
    }
  }

  @Override
  public Runnable mark() {
    int size = written.size();
    return () -> written.subList(size, written.size()).clear();
  }

  /** Called once nothing else will write the bases. */
  public void follow() {
    for (Written each : written) {
      new BaseTable(session, each.head().step(), each.head().layout())
          .apply(out -> edits(each, out), scratch);
    }
    written.clear();
  }

  private void note(Watched watched, BlobMap after) {
    Written rows = new Written(watched.head(), new BlobMap(scratch), new BlobMap(scratch));
    RowLayout layout = watched.head().layout();
    edits(
        new Written(watched.head(), watched.before(), after),
        edit -> {
          long id = layout.id(edit.row());
          if (edit.before() != null) {
            rows.before().put(id, PackedValues.of(edit.before()));
          }
          if (edit.after() != null) {
            rows.after().put(id, PackedValues.of(edit.after()));
          }
        });
    written.add(rows);
  }

  private static void edits(Written rows, Consumer<Edit> out) {
    BlobMap before = rows.before();
    BlobMap after = rows.after();
    after.forEach(
        id -> {
          Edit edit =
              new Edit(PackedValues.first(before.get(id)), PackedValues.first(after.get(id)));
          if (!rows.head().layout().same(edit.before(), edit.after())) {
            out.accept(edit);
          }
        });
    before.forEach(
        id -> {
          if (!after.has(id)) {
            out.accept(new Edit(PackedValues.first(before.get(id)), null));
          }
        });
  }

  private BlobMap rows(BaseHead head, MergeTarget target, ScratchSpace space) {
    BlobMap rows = new BlobMap(space);
    LocalRows local = new LocalRows(session, target, space);
    local.scan(row -> rows.put(head.layout().id(row), PackedValues.of(local.values(row))));
    return rows;
  }
}
