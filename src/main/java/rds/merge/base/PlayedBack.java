package rds.merge.base;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import rds.database.Session;
import rds.database.schema.Table;
import rds.merge.plan.MergeTarget;
import rds.spill.BlobMap;
import rds.spill.ScratchSpace;

/**
 * Changes the base along with an undo or a replay. What those write is nobody's edit: undoing a run
 * that fetched a row must not delete that row at the source.
 */
public final class PlayedBack {
  private record Watched(BaseHead head, MergeTarget target, BlobMap before) {}

  private final Session session;
  private final ScratchSpace scratch;
  private final List<Watched> watched = new ArrayList<>();

  /** Notes the rows of the two-way steps that fill these tables, before they are written. */
  public PlayedBack(Session session, List<Table> tables, ScratchSpace scratch) {
    this.session = session;
    this.scratch = scratch;
    for (BaseHead head : BaseHead.all(session)) {
      String filled = session.locate(head.layout().table()).orElse("");
      tables.stream()
          .filter(table -> table.sql().equals(filled))
          .findFirst()
          .flatMap(table -> head.layout().target(session, table))
          .ifPresent(target -> watched.add(new Watched(head, target, rows(head, target))));
    }
  }

  /** Called after the writes. */
  public void follow() {
    for (Watched each : watched) {
      RowLayout layout = each.head().layout();
      BlobMap after = rows(each.head(), each.target());
      new BaseTable(session, each.head().step(), layout)
          .apply(out -> differences(layout, each.before(), after, out), scratch);
    }
  }

  private static void differences(
      RowLayout layout, BlobMap before, BlobMap after, Consumer<Edit> out) {
    after.forEach(
        id -> {
          Edit edit =
              new Edit(PackedValues.first(before.get(id)), PackedValues.first(after.get(id)));
          if (!layout.same(edit.before(), edit.after())) {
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

  private BlobMap rows(BaseHead head, MergeTarget target) {
    BlobMap rows = new BlobMap(scratch);
    LocalRows local = new LocalRows(session, target, scratch);
    local.scan(row -> rows.put(head.layout().id(row), PackedValues.of(local.values(row))));
    return rows;
  }
}
