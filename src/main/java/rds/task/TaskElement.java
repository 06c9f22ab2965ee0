package rds.task;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** An element as its author wrote it. */
record TaskElement(
    String name,
    Map<String, String> attributes,
    String text,
    List<TaskElement> children,
    Place place) {

  TaskElement {
    Map<String, Place> places = new HashMap<>();
    children.forEach(child -> places.putIfAbsent(child.name(), child.place()));
    place = new Place(place.line(), place.column(), places);
  }

  /** This element and all inside it, in document order. */
  Stream<TaskElement> all() {
    return Stream.concat(Stream.of(this), children.stream().flatMap(TaskElement::all));
  }

  String tag() {
    return "<" + name + ">";
  }

  /** Drops space at both ends, including the invisible kinds that come with pasted text. */
  static String trim(String text) {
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
