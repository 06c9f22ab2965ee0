package rds.merge.twoway;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import rds.database.Session;
import rds.merge.TableMerge;
import rds.merge.base.Side;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.Mapping;
import rds.merge.plan.MergeTarget;
import rds.protocol.RowSink;
import rds.value.BadValue;
import rds.value.Row;

/**
 * A one-way step beside two-way ones. A row of its source's may refer to a parent that has been
 * deleted here. That deletion is then a conflict, and the row is skipped until the parent is back.
 */
public final class OneWayChild {
  private record Parent(List<Integer> columns, RowDecisions decisions) {}

  private final String rowAlias;
  private final MergeTarget target;
  private final TableMerge merge;
  private final Consumer<RowSink> source;
  private final List<String> aliases;
  private final List<Parent> parents = new ArrayList<>();
  private final Row key = new Row();
  private boolean hasOrphans;

  /**
   * @param source fills a sink with the step's incoming rows
   */
  public OneWayChild(
      String rowAlias, MergeTarget target, TableMerge merge, Consumer<RowSink> source) {
    this.rowAlias = rowAlias;
    this.target = target;
    this.merge = merge;
    this.source = source;
    aliases = Mapping.aliases(target);
  }

  /** Marks the parents that its incoming rows need. */
  void claimParents(Session session, List<RowDecisions> withDeletions) {
    for (RowDecisions parent : withDeletions) {
      References.columns(session, target, parent.target()).stream()
          .filter(columns -> columns.stream().allMatch(i -> position(i) >= 0))
          .forEach(columns -> parents.add(new Parent(columns, parent)));
    }
    if (!parents.isEmpty()) {
      source.accept(sink(this::claim, (row, field, reason) -> {}, () -> {}));
    }
    if (hasOrphans) {
      merge.tolerateBadRows();
    }
  }

  /** The merge's sink, to which a row whose parent stays deleted comes as a bad row. */
  public RowSink guarding(RowSink table) {
    if (!hasOrphans) {
      return table;
    }
    Consumer<Row> accept =
        row -> {
          for (Parent parent : parents) {
            long id = deleted(parent, row);
            if (id >= 0 && parent.decisions().of(id).merged() == null) {
              table.refuse(
                  row, position(parent.columns().get(0)), "is a row that was deleted here");
              return;
            }
          }
          table.accept(row);
        };
    return sink(accept, table::refuse, table::pause);
  }

  private void claim(Row row) {
    for (Parent parent : parents) {
      long id = deleted(parent, row);
      if (id >= 0) {
        parent.decisions().tie(id, Tie.NEEDED);
        hasOrphans = true;
      }
    }
  }

  /** The id of the row's parent if only the source has that, and once both had it; else -1. */
  private long deleted(Parent parent, Row row) {
    key.clear();
    try {
      for (int column : parent.columns()) {
        target.fields().get(column).converter().convert(row, position(column), key);
      }
    } catch (BadValue e) {
      return -1;
    }
    Candidates candidates = parent.decisions().candidates();
    long id = parent.decisions().layout().id(key);
    return candidates.has(id)
            && !candidates.isOutside(id)
            && candidates.versions(id).lacking() == Side.LOCAL
            && candidates.versions(id).ancestor() != null
        ? id
        : -1;
  }

  private int position(int field) {
    MappedColumn column = target.fields().get(field);
    return column.alias() == null ? -1 : aliases.indexOf(column.alias());
  }

  private interface Refusals {
    void refuse(Row row, int field, String reason);
  }

  private RowSink sink(Consumer<Row> rows, Refusals refusals, Runnable pause) {
    return new RowSink() {
      @Override
      public String rowAlias() {
        return rowAlias;
      }

      @Override
      public List<String> aliases() {
        return aliases;
      }

      @Override
      public void accept(Row row) {
        rows.accept(row);
      }

      @Override
      public void refuse(Row row, int field, String reason) {
        refusals.refuse(row, field, reason);
      }

      @Override
      public void pause() {
        pause.run();
      }
    };
  }
}
