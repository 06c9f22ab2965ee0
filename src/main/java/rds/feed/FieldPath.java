package rds.feed;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import rds.task.NodePath;

/** Finds one field's node, starting from a row. */
final class FieldPath {
  private final int ups;
  private final PathStep[] steps;
  private final int reach;
  private final NodePath.End end;

  /** What a plain alias means in a row that has no such child. */
  private final @Nullable PathStep orAttribute;

  private @Nullable Element found;
  private int matches;

  FieldPath(NameTable symbols, NodePath path, boolean exact) {
    ups = path.ups();
    end = path.end();
    reach = path.steps().isEmpty() ? 0 : ups;
    List<PathStep> down = new ArrayList<>();
    for (NodePath.Step step : path.steps()) {
      down.add(PathStep.element(symbols, step, exact));
    }
    down.forEach(step -> step.symbol.inRows = true);
    if (reach > 0) {
      down.get(0).symbol.aroundRows = true;
    }
    if (end == NodePath.End.MARKUP && !down.isEmpty()) {
      down.get(down.size() - 1).symbol.markup = true;
    }
    if (path.attribute() != null) {
      down.add(PathStep.attribute(symbols, path.attribute(), exact));
    }
    steps = down.toArray(PathStep[]::new);
    NodePath.Step only = steps.length == 1 && !path.steps().isEmpty() ? path.steps().get(0) : null;
    boolean plain =
        only != null && end == NodePath.End.TEXT && only.tests().isEmpty() && only.position() == 0;
    orAttribute = plain ? PathStep.attribute(symbols, requireNonNull(only).name(), exact) : null;
  }

  /** How many of a row's ancestors must be whole before the field is known. */
  int reach() {
    return reach;
  }

  /** Has the reader note what this path asks of the elements on the row's own path. */
  void prepare(PathStep[] rowPath) {
    if (steps.length == 0 && ups < rowPath.length) {
      NameTable.Symbol symbol = rowPath[rowPath.length - 1 - ups].symbol;
      symbol.counted |= end == NodePath.End.POSITION;
      symbol.markup |= end == NodePath.End.MARKUP;
    }
  }

  /** Whether it leads into a spreadsheet row's cell, by its column. */
  boolean isCell(Element row) {
    return row.indexed && ups == 0 && steps.length > 0 && steps[0].isPositional();
  }

  /** Whether a node that was found has no one value, as it holds elements. */
  boolean isCompound(Element node) {
    return node.hasElements && end == NodePath.End.TEXT && !(node.xhtml && node.markup != null);
  }

  /** The value of a node that was found; null if it is nil. */
  @Nullable String value(Element node) {
    if (end == NodePath.End.POSITION) {
      return Integer.toString(node.position);
    }
    return node.hasElements && node.markup != null ? node.markup : node.text;
  }

  /** The row's first node on this path. */
  @Nullable Element find(Element row) {
    found = null;
    matches = 0;
    Element start = row;
    for (int i = 0; i < ups && start != null; i++) {
      start = start.parent;
    }
    if (start != null && (end != NodePath.End.POSITION || start.position > 0)) {
      descend(start, 0);
      if (matches == 0 && orAttribute != null) {
        found = orAttribute.select(start, null);
      }
    }
    Element node = found;
    found = null;
    return node;
  }

  /** Whether the last {@link #find} met a second node. */
  boolean wasAmbiguous() {
    return matches > 1;
  }

  private void descend(Element node, int level) {
    if (level == steps.length) {
      found = matches++ == 0 ? node : found;
      return;
    }
    PathStep step = steps[level];
    if (node.text == null && level > 0 && !node.hasElements && !step.attribute) {
      // The parts of a nil element are nil too.
      descend(node, steps.length);
      return;
    }
    for (Element next = step.select(node, null);
        next != null && matches < 2;
        next = step.select(node, next)) {
      descend(next, level + 1);
    }
  }
}
