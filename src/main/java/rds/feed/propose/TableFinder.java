package rds.feed.propose;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.feed.propose.FeedTable.FeedValue;

/** Gives each value in a feed's outline a place in a table, or lists it as left out. */
final class TableFinder {
  private static final int MOST_TABLES = 200;
  private static final int MOST_COLUMNS = 1000;

  /** A part with more kinds of value than this is listed as one. */
  private static final int LISTED_APART = 12;

  private final Outline outline;
  private final List<FeedTable> tables = new ArrayList<>();
  private final List<String> leftOut = new ArrayList<>();

  /** Stands in for the records of a feed in which nothing repeats. */
  private final @Nullable ElementKind loneRecord;

  TableFinder(Outline outline) {
    this.outline = outline;
    ElementKind root = outline.root();
    loneRecord =
        recordsIn(outline.document, false).findAny().isPresent()
            ? null
            : data(root)
                .filter(ElementKind::holdsValues)
                .max(Comparator.comparingLong(TableFinder::directValues))
                .orElse(null);
    placeOutsideRecords(root);
  }

  /** The largest first, and each followed by those inside it. */
  List<FeedTable> tables() {
    Map<ElementKind, Long> sizes = new HashMap<>();
    tables.forEach(
        table ->
            sizes.merge(
                table.top().rows(), table.rows().count() * table.values().size(), Long::sum));
    return tables.stream()
        .sorted(Comparator.comparing(table -> -requireNonNull(sizes.get(table.top().rows()))))
        .toList();
  }

  /** Paths from the document. All that lies under one is left out, but for the tables' values. */
  List<String> leftOut() {
    return leftOut;
  }

  private void placeOutsideRecords(ElementKind kind) {
    if (isRecord(kind, false)) {
      place(kind, null, List.of());
    } else if (isIgnored(kind)
        || (recordsIn(kind, false).findAny().isEmpty()
            && kind.all().filter(ElementKind::hasValue).count() > LISTED_APART)) {
      if (kind.holdsValues()) {
        leftOut.add(kind.path());
      }
    } else {
      kind.attributes.forEach(attribute -> leftOut.add(kind.path() + "/@" + attribute));
      if (kind.hasText || kind.hasXhtml) {
        leftOut.add(kind.path() + (kind.isLeaf() ? "" : "/text()"));
      }
      kind.children().forEach(this::placeOutsideRecords);
    }
  }

  private void place(ElementKind kind, @Nullable FeedTable parent, List<ElementKind> groups) {
    boolean markupOnly = parent != null && Conventions.isMarkup(kind);
    List<ElementKind> inner = markupOnly ? List.of() : recordsIn(kind, true).toList();
    if (isGroup(kind, inner, parent)) {
      List<ElementKind> more = Stream.concat(groups.stream(), Stream.of(kind)).toList();
      inner.forEach(each -> place(each, parent, more));
      return;
    }
    List<FeedValue> values = new ArrayList<>();
    for (ElementKind group : groups) {
      values(group, false).forEach(value -> values.add(value.from(kind.depth() - group.depth())));
    }
    values.addAll(values(kind, markupOnly));
    String prefix = kind.children().stream().findFirst().orElse(kind).prefix();
    for (String name : outline.types.unseen(kind)) {
      values.add(new FeedValue(prefix + name, name, outline.types.of(kind.local(), name)));
    }
    if (tables.size() >= MOST_TABLES) {
      leftOut.add((groups.isEmpty() ? kind : groups.get(0)).path());
      return;
    }
    values.stream()
        .skip(MOST_COLUMNS)
        .forEach(value -> leftOut.add(kind.path() + "/" + value.alias()));
    FeedTable table =
        new FeedTable(kind, parent, groups, values.stream().limit(MOST_COLUMNS).toList());
    tables.add(table);
    inner.forEach(each -> place(each, table, List.of()));
  }

  /**
   * Whether a repeated element needs no table: it has no values, or only one that can be a column
   * of the rows inside it, such as the date of a day's exchange rates. Each must then have rows, or
   * that value would be lost.
   */
  private boolean isGroup(ElementKind kind, List<ElementKind> inner, @Nullable FeedTable parent) {
    List<FeedValue> own = values(kind, false);
    if (inner.isEmpty() || own.isEmpty()) {
      return !inner.isEmpty();
    }
    ElementKind rows = inner.get(0);
    boolean names =
        Conventions.isTrack(kind)
            || (own.size() == 1 && kind.attributes.size() == 1 && values(rows, false).size() > 1);
    return parent == null && inner.size() == 1 && names && alwaysHolds(kind, rows);
  }

  /** Whether each element of one kind has a row of another inside it. */
  private boolean alwaysHolds(ElementKind kind, ElementKind rows) {
    List<ElementKind> inner = recordsIn(rows, true).toList();
    return rows.lineage().stream().skip(kind.depth()).allMatch(ElementKind::isInEveryParent)
        && (inner.isEmpty() || !values(rows, false).isEmpty() || alwaysHolds(rows, inner.get(0)));
  }

  /** A record's values, without those of the records inside it. */
  private List<FeedValue> values(ElementKind rows, boolean markupOnly) {
    List<FeedValue> values = new ArrayList<>();
    collect(rows, rows, "", List.of(), values);
    if (!markupOnly && Conventions.isMarkup(rows)) {
      collectChildren(rows, rows, "", List.of(), values);
    }
    return values;
  }

  private void collect(
      ElementKind rows, ElementKind kind, String path, List<String> words, List<FeedValue> into) {
    String inside = path.isEmpty() ? "" : path + "/";
    String name = words.isEmpty() ? kind.local() : String.join("_", words);
    if (Conventions.isMarkup(kind)) {
      into.add(new FeedValue(inside + "node()", name));
    } else if (kind.hasText
        || kind.hasXhtml
        || (kind.isLeaf() && kind.attributes.isEmpty() && !path.isEmpty())) {
      into.add(new FeedValue(path.isEmpty() ? "." : path, name, outline.types.of(kind)));
    }
    for (String attribute : kind.attributes) {
      into.add(
          new FeedValue(
              inside + "@" + attribute,
              String.join("_", with(words, attribute)),
              outline.types.of(kind.local(), "@" + attribute)));
    }
    if (!Conventions.isMarkup(kind)) {
      collectChildren(rows, kind, inside, words, into);
    }
  }

  private void collectChildren(
      ElementKind rows, ElementKind kind, String inside, List<String> words, List<FeedValue> into) {
    for (ElementKind child : kind.children()) {
      boolean emptyCell = child.label.predicate().matches("\\[\\d+]") && !child.holdsValues();
      if (!isRecord(child, true) && !child.repeats() && !emptyCell) {
        // A bare name would fall back on the attribute of that name.
        boolean shadows =
            inside.isEmpty() && kind.attributes.stream().anyMatch(child.step()::equalsIgnoreCase);
        String path = inside + child.step() + (shadows ? "[1]" : "");
        List<String> more = Conventions.isWrapper(child) ? words : with(words, word(rows, child));
        collect(rows, child, path, more, into);
      }
    }
  }

  /** What an element adds to its columns' names. */
  private String word(ElementKind rows, ElementKind kind) {
    if (kind.isLabelled()) {
      return (kind.local().equals("link") ? "link_" : "") + outline.labelOf(kind);
    }
    boolean plain =
        kind.prefix().equals(rows.prefix())
            || kind.lineage().stream().anyMatch(Conventions::isProperties);
    return plain ? kind.local() : kind.name;
  }

  /** The outermost records inside a kind. */
  private Stream<ElementKind> recordsIn(ElementKind kind, boolean inRecord) {
    return kind.children().stream()
        .flatMap(
            child -> {
              if (isRecord(child, inRecord)) {
                return Stream.of(child);
              }
              boolean closed = inRecord ? Conventions.isMarkup(child) : isIgnored(child);
              return closed ? Stream.empty() : recordsIn(child, inRecord);
            });
  }

  private boolean isRecord(ElementKind kind, boolean inRecord) {
    return kind.equals(loneRecord)
        || (Outline.isRepeated(kind) && (inRecord || !isIgnored(kind)) && kind.holdsValues());
  }

  private static boolean isIgnored(ElementKind kind) {
    return Conventions.isDescription(kind) || Conventions.isFeedHeader(kind);
  }

  private static Stream<ElementKind> data(ElementKind kind) {
    return isIgnored(kind)
        ? Stream.empty()
        : Stream.concat(Stream.of(kind), kind.children().stream().flatMap(TableFinder::data));
  }

  private static long directValues(ElementKind kind) {
    return kind.attributes.size() + kind.children().stream().filter(ElementKind::isLeaf).count();
  }

  private static List<String> with(List<String> words, String word) {
    return Stream.concat(words.stream(), Stream.of(word)).toList();
  }
}
