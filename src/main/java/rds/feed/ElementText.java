package rds.feed;

import java.util.ArrayList;
import java.util.List;

/** Gathers the open element's text, which the parser hands over in pieces. */
final class ElementText {
  private final List<String> pieces = new ArrayList<>();
  private int firstCdata = -1;
  private int lastCdata;

  boolean isEmpty() {
    return pieces.isEmpty();
  }

  void add(String piece, boolean cdata) {
    if (cdata) {
      lastCdata = pieces.size();
      firstCdata = firstCdata < 0 ? lastCdata : firstCdata;
    }
    pieces.add(piece);
  }

  void clear() {
    pieces.clear();
    firstCdata = -1;
  }

  /** The whole text. Mere space around CDATA is indentation, and no part of it. */
  String join() {
    if (pieces.size() == 1) {
      return pieces.get(0);
    }
    boolean indented =
        firstCdata >= 0 && isBlank(0, firstCdata) && isBlank(lastCdata + 1, pieces.size());
    return String.join("", indented ? pieces.subList(firstCdata, lastCdata + 1) : pieces);
  }

  private boolean isBlank(int from, int to) {
    return pieces.subList(from, to).stream().allMatch(String::isBlank);
  }
}
