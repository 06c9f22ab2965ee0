package rds.feed;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.protocol.RowSink;
import rds.task.NodePath;
import rds.value.Row;

/** The rows that one sink wants from a foreign feed. */
final class RowMatcher {
  /** How many bytes of rows may wait for a value that their parent gives after them. */
  private static final long WAITING_BYTES = 16_000_000;

  private final RowSink sink;
  private final boolean rooted;
  private final PathStep[] rowPath;
  private final FieldPath[] fields;
  private final boolean[] present;
  private final int reach;
  private final int headerRows;
  private final Set<String> defaulted;
  private final Row row = new Row();
  private final List<Element> waiting = new ArrayList<>();
  private long waitingBytes;
  private int awaitedDepth = Integer.MAX_VALUE;
  private long rows;

  /** The parent of the last row, and how many headings it has had. */
  private @Nullable Element table;

  private int headings;

  RowMatcher(NameTable symbols, NodePath path, RowSink sink, FeedLayout layout) {
    this.sink = sink;
    headerRows = layout.headerRows().getOrDefault(sink.rowAlias(), 0);
    defaulted = layout.defaulted();
    rooted = path.rooted();
    rowPath =
        path.steps().stream()
            .map(step -> PathStep.element(symbols, step, false))
            .toArray(PathStep[]::new);
    int furthest = 0;
    for (int i = 0; i < rowPath.length; i++) {
      rowPath[i].symbol.counted |= path.steps().get(i).position() > 0;
      int ups = rowPath.length - 1 - i;
      if (ups > 0 && !rowPath[i].childTests().isEmpty()) {
        rowPath[i].childTests().forEach(symbol -> symbol.aroundRows = true);
        furthest = Math.max(furthest, ups);
      }
    }
    symbol().isRow = true;
    // Aliases that differ only in letter case must match exactly.
    Map<String, Integer> spellings = new HashMap<>();
    Set.copyOf(sink.aliases())
        .forEach(alias -> spellings.merge(alias.toLowerCase(Locale.ROOT), 1, Integer::sum));
    Predicate<String> exact =
        alias -> spellings.getOrDefault(alias.toLowerCase(Locale.ROOT), 0) > 1;
    fields =
        sink.aliases().stream()
            .map(alias -> new FieldPath(symbols, NodePath.of(alias), exact.test(alias)))
            .toArray(FieldPath[]::new);
    Stream.of(fields).forEach(field -> field.prepare(rowPath));
    present = new boolean[fields.length];
    reach = Stream.of(fields).mapToInt(FieldPath::reach).reduce(furthest, Math::max);
  }

  /** The name of its rows. */
  NameTable.Symbol symbol() {
    return rowPath[rowPath.length - 1].symbol;
  }

  long rows() {
    return rows;
  }

  /** The aliases that no row has had. */
  List<String> absentAliases() {
    return IntStream.range(0, fields.length)
        .filter(i -> !present[i])
        .mapToObj(sink.aliases()::get)
        .toList();
  }

  /** Whether the element is a row. Until it and its ancestors are whole, whether it may be. */
  boolean matches(Element element, boolean whole) {
    Element node = element;
    for (int i = rowPath.length - 1; i >= 0; i--, node = node.parent) {
      if (node == null || !rowPath[i].fits(node, whole)) {
        return false;
      }
    }
    return !rooted || element.depth == rowPath.length;
  }

  /** Takes an element that has just ended, and may be a row. */
  void offer(Element element) {
    if (reach == 0) {
      deliver(element);
      return;
    }
    waiting.add(element);
    waitingBytes += element.bytes;
    awaitedDepth = Math.min(awaitedDepth, Math.max(element.depth - reach, 1));
    if (waitingBytes > WAITING_BYTES) {
      for (Element open = element.parent;
          open != null && open.depth >= awaitedDepth;
          open = open.parent) {
        open.sealed = true;
      }
      release();
    }
  }

  /** Learns that an element at this depth has ended. */
  void ended(int depth) {
    if (depth <= awaitedDepth && !waiting.isEmpty()) {
      release();
    }
  }

  private void release() {
    waiting.forEach(this::deliver);
    waiting.clear();
    waitingBytes = 0;
    awaitedDepth = Integer.MAX_VALUE;
  }

  private boolean isHeading(Element element) {
    if (headerRows == 0) {
      return false;
    }
    if (!Objects.equals(element.parent, table)) {
      table = element.parent;
      headings = 0;
    }
    headings = Math.min(headings, headerRows) + 1;
    return headings <= headerRows;
  }

  private void deliver(Element element) {
    if (!matches(element, true) || (element.indexed && element.blank) || isHeading(element)) {
      return;
    }
    rows++;
    row.clear();
    int refused = -1;
    String reason = "";
    for (int i = 0; i < fields.length; i++) {
      Element node = fields[i].find(element);
      if (node == null) {
        if (fields[i].isCell(element) && !defaulted.contains(sink.aliases().get(i))) {
          row.addNull();
        } else {
          row.addAbsent();
        }
        continue;
      }
      present[i] = true;
      row.add(fields[i].value(node));
      if (refused < 0 && (fields[i].wasAmbiguous() || fields[i].isCompound(node))) {
        refused = i;
        reason =
            fields[i].wasAmbiguous()
                ? "is one of several that \"%s\" matches; pick one in the <Alias>, as in %s[1]"
                    .formatted(sink.aliases().get(i), node.name)
                : "holds elements, not just text; name one in the <Alias>, as in %s/NAME, or take them as XML with %<s/node()"
                    .formatted(sink.aliases().get(i));
      }
    }
    if (refused < 0) {
      sink.accept(row);
    } else {
      sink.refuse(row, refused, reason);
    }
  }
}
