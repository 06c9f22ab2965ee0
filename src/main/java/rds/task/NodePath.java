package rds.task;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import rds.Limit;

/**
 * A path to a node of someone else's XML: the part of XPath that can be followed while streaming.
 *
 * @param rooted whether it starts at the document, with one slash
 * @param ups how many times it starts with {@code ../}
 * @param steps the elements on the way down
 * @param attribute the attribute that it ends in
 */
public record NodePath(
    boolean rooted, int ups, List<Step> steps, @Nullable String attribute, End end) {
  private static final String NAME = "([^/\\[\\]@='\"*()]++)";
  private static final Pattern START = Pattern.compile("(\\.?//|/|\\./)?((?:\\.\\./){0,50})");
  private static final Pattern ELEMENT = Pattern.compile(NAME);
  private static final Pattern ATTRIBUTE = Pattern.compile("@" + NAME + "\\z");
  private static final Pattern POSITION = Pattern.compile("\\[\\s*([1-9]\\d{0,8})\\s*]");
  private static final Pattern TEST =
      Pattern.compile("\\[\\s*+(?!\\d)(@?)" + NAME + "(?:=\\s*(?:'([^']*)'|\"([^\"]*)\")\\s*)?]");
  private static final Pattern SLASH = Pattern.compile("/(?!\\z)");
  private static final Pattern MARKUP = Pattern.compile("node\\(\\)\\z");
  private static final Pattern PLACE = Pattern.compile("position\\(\\)\\z");

  /** What the path takes from the node that it leads to. */
  public enum End {
    TEXT,
    /** {@code node()}: all that is inside it, as XML. */
    MARKUP,
    /**
     * {@code position()}: the place of a row, or of its ancestor, among its siblings of one name.
     */
    POSITION
  }

  /**
   * An element's name, and what else must be true of it.
   *
   * @param position which of the elements that pass the tests, from 1; 0 is any
   */
  public record Step(String name, List<Test> tests, int position) {}

  /** That an attribute or child is there, and has this value if one is given. */
  public record Test(boolean attribute, String name, @Nullable String value) {}

  /** The path that this text spells, or else a plain name, as a column's may be any text. */
  public static NodePath of(String text) {
    return parse(text)
        .orElseGet(
            () -> new NodePath(false, 0, List.of(new Step(text, List.of(), 0)), null, End.TEXT));
  }

  static Optional<NodePath> parse(String text) {
    if (text.equals(".")) {
      return Optional.of(new NodePath(false, 0, List.of(), null, End.TEXT));
    }
    Matcher at = START.matcher(text);
    at.lookingAt();
    boolean rooted = "/".equals(at.group(1));
    int ups = at.group(2).length() / "../".length();
    Cursor cursor = new Cursor(text, at.end());
    List<Step> steps = new ArrayList<>();
    do {
      if (cursor.takes(ATTRIBUTE)) {
        return Optional.of(new NodePath(rooted, ups, steps, cursor.group(1).strip(), End.TEXT));
      }
      if ((ups == 0 || !steps.isEmpty()) && cursor.takes(MARKUP)) {
        return Optional.of(new NodePath(rooted, ups, steps, null, End.MARKUP));
      }
      if (steps.isEmpty() && cursor.takes(PLACE)) {
        return Optional.of(new NodePath(rooted, ups, steps, null, End.POSITION));
      }
      if (!cursor.takes(ELEMENT) || cursor.group(1).matches("[.\\s]*")) {
        return Optional.empty();
      }
      steps.add(step(cursor));
    } while (steps.size() < Limit.DEPTH.value() && cursor.takes(SLASH));
    return cursor.position == text.length()
        ? Optional.of(new NodePath(rooted, ups, steps, null, End.TEXT))
        : Optional.empty();
  }

  private static Step step(Cursor cursor) {
    String name = cursor.group(1).strip();
    List<Test> tests = new ArrayList<>();
    while (cursor.takes(TEST)) {
      Matcher test = cursor.matcher;
      String value = test.group(3) != null ? test.group(3) : test.group(4);
      tests.add(new Test(!test.group(1).isEmpty(), test.group(2).strip(), value));
    }
    return new Step(name, tests, cursor.takes(POSITION) ? Integer.parseInt(cursor.group(1)) : 0);
  }

  private static final class Cursor {
    final Matcher matcher;
    final int end;
    int position;

    Cursor(String text, int position) {
      this.matcher = START.matcher(text);
      this.end = text.length();
      this.position = position;
    }

    boolean takes(Pattern pattern) {
      boolean found = matcher.usePattern(pattern).region(position, end).lookingAt();
      position = found ? matcher.end() : position;
      return found;
    }

    String group(int number) {
      return matcher.group(number);
    }
  }
}
