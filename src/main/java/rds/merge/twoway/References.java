package rds.merge.twoway;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import rds.Names;
import rds.database.Session;
import rds.database.schema.ForeignKey;
import rds.database.schema.TableColumn;
import rds.merge.base.RowValues;
import rds.merge.base.RowVersions;
import rds.merge.base.Side;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.MergeTarget;
import rds.merge.plan.ResolvedLookup;

/**
 * Keeps children with their parents. Making a row refer to a parent counts as an edit of that
 * parent, and so conflicts with its deletion on the other side. The child then shares its fate.
 */
final class References {
  private final List<Reference> references = new ArrayList<>();
  private boolean changed;

  /** The child's columns that hold the parent's key. */
  private record Reference(RowDecisions child, List<Integer> columns, RowDecisions parent) {
    /** The id of the row that this version refers to, or -1. */
    long parentOf(@Nullable RowValues row) {
      if (row == null || columns.stream().anyMatch(i -> row.get(i) == null)) {
        return -1;
      }
      return parent.layout().id(RowValues.of(columns.size(), i -> row.get(columns.get(i))));
    }
  }

  /** Finds how these steps refer to each other. */
  References(Session session, List<RowDecisions> steps) {
    for (RowDecisions child : steps) {
      for (RowDecisions parent : steps) {
        for (List<Integer> columns : columns(session, child.target(), parent.target())) {
          child.rules().refersBy(columns);
          references.add(new Reference(child, columns, parent));
        }
      }
    }
  }

  /** Each way in which a step's fields hold another's key: by a lookup, or by a foreign key. */
  static List<List<Integer>> columns(Session session, MergeTarget child, MergeTarget parent) {
    List<MappedColumn> fields = child.synced();
    List<String> key = parent.key().stream().map(TableColumn::name).toList();
    List<List<Integer>> found = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      ResolvedLookup lookup = fields.get(i).lookup();
      if (lookup != null
          && fields.get(i).looksUpIn(parent.table())
          && key.equals(List.of(lookup.match().name()))) {
        found.add(List.of(i));
      }
    }
    for (ForeignKey foreign : session.schema(child.table()).foreignKeys()) {
      if (foreign.parent().isIn(parent.table())
          && foreign.parent().columns().size() == key.size()) {
        List<Integer> columns = key.stream().map(name -> holding(name, foreign, fields)).toList();
        if (columns.stream().allMatch(i -> i >= 0)) {
          found.add(columns);
        }
      }
    }
    return found;
  }

  /** The position of the field that holds this column of the parent as it is, or -1. */
  private static int holding(String name, ForeignKey foreign, List<MappedColumn> fields) {
    List<String> parents = foreign.parent().columns();
    return Names.find(name, parents, same -> same)
        .map(found -> foreign.child().columns().get(parents.indexOf(found)))
        .flatMap(column -> Names.find(column, fields, field -> field.column().name()))
        .filter(field -> field.lookup() == null)
        .map(fields::indexOf)
        .orElse(-1);
  }

  /** Ties rows to each other, until no decision changes. */
  void settle() {
    do {
      changed = false;
      for (Reference reference : references) {
        reference.child().forEach((id, child) -> check(reference, id, child));
      }
    } while (changed);
  }

  private void check(Reference reference, long id, Decision child) {
    RowDecisions parents = reference.parent();
    long local = reference.parentOf(child.row().local());
    if (local >= 0
        && parents.candidates().has(local)
        && parents.rules().isUnkeyed(parents.candidates().key(local))
        && !reference.child().rules().isUnkeyed(child.row().row())) {
      parents.tie(local, Tie.REFERRED_TO);
    }
    if (child.isHeld()) {
      check(reference, id, child, reference.parentOf(child.row().local()));
      check(reference, id, child, reference.parentOf(child.row().source()));
    } else {
      check(reference, id, child, reference.parentOf(child.merged()));
    }
  }

  private void check(Reference reference, long childId, Decision child, long parentId) {
    RowDecisions parents = reference.parent();
    if (parentId < 0 || !parents.candidates().has(parentId)) {
      return;
    }
    Decision parent = parents.of(parentId);
    RowVersions row = parent.row();
    // Two rows with one key may be strangers, and neither is to get the other's children.
    if (parents.rules().collides(parent)
        && reference.parentOf(child.row().local()) != reference.parentOf(child.row().source())) {
      changed |= reference.child().tie(childId, Tie.WAITING);
    }
    Side lacking = row.lacking();
    // With no foreign key, a side may delete a parent and keep its child.
    if (lacking == null || reference.parentOf(child.row().on(lacking)) == parentId) {
      return;
    }
    if (parent.removes() || parent.isHeld()) {
      changed |= parents.tie(parentId, Tie.NEEDED);
      parent = parents.of(parentId);
    }
    RowDecisions children = reference.child();
    if (parent.isHeld()) {
      changed |= children.tie(childId, Tie.WAITING);
    } else if (parent.removes()) {
      changed |= children.tie(childId, Tie.following(lacking));
      if (children.of(childId).isHeld()) {
        changed |= parents.tie(parentId, Tie.WAITING);
      }
    } else if (parents.rules().unlinks(parent) && !children.rules().isUnkeyed(child.row().row())) {
      // The parent is about to get another key, which the next run will find in the child.
      changed |= children.tie(childId, Tie.WAITING);
    }
  }
}
