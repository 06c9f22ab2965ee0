package rds.feed;

import java.util.List;
import org.jspecify.annotations.Nullable;
import rds.feed.NameTable.Symbol;
import rds.task.NodePath;

/** One step of a path, ready to be matched against a feed's nodes. */
final class PathStep {
  final Symbol symbol;
  final boolean attribute;
  private final String name;
  private final boolean exact;
  private final @Nullable String value;
  private final int position;
  private final List<PathStep> tests;

  private PathStep(
      NameTable symbols, NodePath.Test node, int position, List<PathStep> tests, boolean exact) {
    this.symbol = symbols.mention(node.name());
    this.name = node.name().intern();
    this.attribute = node.attribute();
    this.value = node.value();
    this.position = position;
    this.tests = tests;
    this.exact = exact;
  }

  /** With {@code exact}, another letter case does not match even where nothing else does. */
  static PathStep element(NameTable symbols, NodePath.Step step, boolean exact) {
    List<PathStep> tests =
        step.tests().stream()
            .map(test -> new PathStep(symbols, test, 0, List.of(), false))
            .toList();
    PathStep compiled =
        new PathStep(
            symbols, new NodePath.Test(false, step.name(), null), step.position(), tests, exact);
    compiled.childTests().forEach(symbol -> symbol.inRows = true);
    return compiled;
  }

  static PathStep attribute(NameTable symbols, String name, boolean exact) {
    return new PathStep(symbols, new NodePath.Test(true, name, null), 0, List.of(), exact);
  }

  /** The children that the step's tests look at. */
  List<Symbol> childTests() {
    return tests.stream().filter(test -> !test.attribute).map(test -> test.symbol).toList();
  }

  /** Whether it picks one of several siblings of one name by position. */
  boolean isPositional() {
    return position > 0;
  }

  /** Whether an element fits as a step of a row path. Until it is whole, its children may yet. */
  boolean fits(Element element, boolean whole) {
    return element.symbol == symbol
        && (position == 0 || position == element.position)
        && passes(element, whole);
  }

  /** The first node of this parent that the step selects after {@code previous}, or at all. */
  @Nullable Element select(Element parent, @Nullable Element previous) {
    Element first = attribute ? parent.attributes : parent.firstChild(symbol);
    if (first == null || (previous != null && (position > 0 || previous.next == null))) {
      return null;
    }
    boolean byCase =
        exact
            || (previous != null
                ? previous.name.equals(name)
                : first.next != null && hasExact(first));
    boolean numbered = position > 0 && tests.isEmpty();
    int passed = 0;
    for (Element node = previous == null ? first : previous.next; node != null; node = node.next) {
      if (node.symbol == symbol
          && (!byCase || node.name.equals(name))
          && passes(node, true)
          && ((numbered && node.indexed) ? node.position == position : ++passed >= position)) {
        return node;
      }
    }
    return null;
  }

  private boolean hasExact(Element first) {
    for (Element node = first; node != null; node = node.next) {
      if (node.name.equals(name)) {
        return true;
      }
    }
    return false;
  }

  private boolean passes(Element node, boolean whole) {
    for (int i = 0; i < tests.size(); i++) {
      PathStep test = tests.get(i);
      if ((whole || test.attribute) && test.select(node, null) == null) {
        return false;
      }
    }
    return value == null || (node.text != null && value.equals(node.text.strip()));
  }
}
