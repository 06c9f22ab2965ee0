package rds.feed.propose;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.protocol.XmlNames;

/** All the elements of a feed that lie at one path, and what they hold between them. */
final class ElementKind {
  /**
   * What tells siblings apart, as in {@code field[@name='x']} or {@code Cell[3]}.
   *
   * @param predicate the part of the path's step that stands in brackets, with them
   */
  record Label(String predicate, String text) {
    static final Label NONE = new Label("", "");
  }

  final String name;
  final Label label;
  final @Nullable ElementKind parent;
  final Set<String> attributes = new LinkedHashSet<>();
  private final Map<String, ElementKind> children = new LinkedHashMap<>();

  /** The types that its elements name for their own values. */
  final Set<DeclaredType> declared = EnumSet.noneOf(DeclaredType.class);

  boolean hasText;
  boolean hasXhtml;
  private boolean repeats;
  private long count;

  /** How many of the parent's elements hold one of these, and the number of the last that did. */
  private long holders;

  private long lastHolder;

  ElementKind(String name, Label label, @Nullable ElementKind parent) {
    this.name = name;
    this.label = label;
    this.parent = parent;
  }

  /** Counts one more element in the open one of this kind, and gives its kind. */
  ElementKind child(String childName, Label childLabel) {
    ElementKind child =
        children.computeIfAbsent(
            folded(childName) + childLabel.predicate(),
            any -> new ElementKind(childName, childLabel, this));
    if (child.count > 0 && child.lastHolder == count) {
      child.repeats = true;
    } else {
      child.holders++;
    }
    child.lastHolder = count;
    child.count++;
    return child;
  }

  /** Counts one more page, if this is the document. */
  void open() {
    count++;
  }

  /** Paths match a name whatever its letter case and escapes. */
  static String folded(String name) {
    return (name.contains("_x") ? XmlNames.unescape(name) : name).toLowerCase(Locale.ROOT);
  }

  long count() {
    return count;
  }

  /** Whether any one parent holds several. */
  boolean repeats() {
    return repeats;
  }

  boolean isInEveryParent() {
    return parent != null && holders == parent.count;
  }

  Collection<ElementKind> children() {
    return children.values();
  }

  boolean isLeaf() {
    return children.isEmpty();
  }

  boolean isLabelled() {
    return !label.predicate().isEmpty();
  }

  /** Whether it has a value of its own. */
  boolean hasValue() {
    return hasText || hasXhtml || !attributes.isEmpty();
  }

  boolean holdsValues() {
    return all().anyMatch(ElementKind::hasValue);
  }

  /** This kind and all inside it. */
  Stream<ElementKind> all() {
    return Stream.concat(Stream.of(this), children().stream().flatMap(ElementKind::all));
  }

  String local() {
    return name.substring(name.indexOf(':') + 1);
  }

  String prefix() {
    return name.substring(0, name.indexOf(':') + 1);
  }

  /** The parent's local name; empty for the root. */
  String parentName() {
    return parent == null ? "" : parent.local();
  }

  String step() {
    return name + label.predicate();
  }

  /** The kinds from the root down to this one. */
  List<ElementKind> lineage() {
    List<ElementKind> kinds = new ArrayList<>();
    for (ElementKind kind = this; kind.parent != null; kind = kind.parent) {
      kinds.add(0, kind);
    }
    return kinds;
  }

  int depth() {
    return parent == null ? 0 : parent.depth() + 1;
  }

  /** The path from the document. */
  String path() {
    return "/" + path(lineage(), ElementKind::step);
  }

  static String path(List<ElementKind> kinds, Function<ElementKind, String> step) {
    return kinds.stream().map(step).collect(joining("/"));
  }
}
