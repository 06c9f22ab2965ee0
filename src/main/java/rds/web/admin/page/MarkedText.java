package rds.web.admin.page;

import java.util.Arrays;

/** A text, split around the stretch in which it differs from another. */
public record MarkedText(String head, String changed, String tail) {
  private static final int CONTEXT = 40;
  private static final int LONGEST_CHANGE = 400;

  public static MarkedText of(String text, String other) {
    int[] mine = text.codePoints().toArray();
    int[] theirs = other.codePoints().toArray();
    int mismatch = Arrays.mismatch(mine, theirs);
    int head = mismatch < 0 ? mine.length : mismatch;
    int tail = 0;
    while (head + tail < Math.min(mine.length, theirs.length)
        && mine[mine.length - 1 - tail] == theirs[theirs.length - 1 - tail]) {
      tail++;
    }
    return new MarkedText(
        new String(mine, 0, head),
        new String(mine, head, mine.length - head - tail),
        new String(mine, mine.length - tail, tail));
  }

  /** For a list. The difference always shows, however far into the text it lies. */
  public MarkedText shortened() {
    return new MarkedText(
        abridged(head, CONTEXT), abridged(changed, LONGEST_CHANGE), abridged(tail, CONTEXT));
  }

  /** Both ends of the text, with at most this many characters from each. */
  private static String abridged(String text, int most) {
    int length = text.codePointCount(0, text.length());
    return length <= 2 * most
        ? text
        : text.substring(0, text.offsetByCodePoints(0, most))
            + " … "
            + text.substring(text.offsetByCodePoints(0, length - most));
  }
}
