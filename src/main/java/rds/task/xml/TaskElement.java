package rds.task.xml;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.Failure;

/** An element as its author wrote it. */
public record TaskElement(
    String name,
    Map<String, String> attributes,
    String text,
    List<TaskElement> children,
    Place place) {

  static final String NIL = "xsi:nil";

  public TaskElement {
    Map<String, Place> places = new HashMap<>();
    children.forEach(child -> places.putIfAbsent(child.name(), child.place()));
    place = new Place(place.line(), place.column(), places);
  }

  /** This element and all inside it, in document order. */
  public Stream<TaskElement> all() {
    return Stream.concat(Stream.of(this), children.stream().flatMap(TaskElement::all));
  }

  /** The same, with itself and all inside it at one place. */
  public TaskElement at(Place other) {
    return new TaskElement(
        name, attributes, text, children.stream().map(child -> child.at(other)).toList(), other);
  }

  public @Nullable TaskElement child(String name) {
    return children(name).stream().findFirst().orElse(null);
  }

  public List<TaskElement> children(String name) {
    return children.stream().filter(child -> child.name.equals(name)).toList();
  }

  public boolean has(String child) {
    return child(child) != null;
  }

  public @Nullable String text(String child) {
    TaskElement found = child(child);
    return found == null ? null : found.text;
  }

  public boolean flag(String child) {
    return "true".equals(text(child));
  }

  public boolean isNil() {
    return List.of("true", "1").contains(attributes.getOrDefault(NIL, ""));
  }

  /** Zero where there is no such child. */
  public int number(String child) {
    return Integer.parseInt(requireNonNullElse(text(child), "0"));
  }

  /** A child that must be there, which the message otherwise calls {@code what}. */
  public TaskElement need(String child, String what) {
    TaskElement found = child(child);
    if (found == null) {
      throw place.wrong(tag() + " needs " + what + ".");
    }
    return found;
  }

  /** A mistake in this child. */
  public Failure wrong(String child, String message) {
    return place.of(child).wrong(message);
  }

  public String tag() {
    return "<" + name + ">";
  }

  /** Drops space at both ends, including the invisible kinds that come with pasted text. */
  public static String trim(String text) {
    int from = 0;
    int to = text.length();
    while (from < to && isSpace(text.charAt(from))) {
      from++;
    }
    while (from < to && isSpace(text.charAt(to - 1))) {
      to--;
    }
    return text.substring(from, to);
  }

  private static boolean isSpace(char c) {
    return c <= ' ' || Character.isSpaceChar(c) || c == '\u200b' || c == '\ufeff';
  }
}
