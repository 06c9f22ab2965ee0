package rds;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;

/** Numbers, times and names as people read them, alike in a terminal and on a page. */
public final class Words {
  private Words() {}

  public static String number(long number) {
    StringBuilder digits = new StringBuilder(Long.toString(number));
    for (int at = digits.length() - 3; at > 0; at -= 3) {
      digits.insert(at, ',');
    }
    return digits.toString();
  }

  public static String count(long number, String noun) {
    return number(number) + " " + noun + (number == 1 ? "" : "s");
  }

  /** Such as "1,200 rows, 400 a second". */
  public static String rows(long rows, long millis) {
    return count(rows, "row")
        + (rows > 0 && millis > 0 ? ", " + number(rows * 1000 / millis) + " a second" : "");
  }

  public static String bytes(long bytes) {
    if (bytes < 1000) {
      return bytes + " B";
    }
    return bytes < 1_000_000
        ? tenths(bytes, 1000) + " kB"
        : bytes < 1_000_000_000
            ? tenths(bytes, 1_000_000) + " MB"
            : tenths(bytes, 1_000_000_000) + " GB";
  }

  public static String duration(long millis) {
    if (millis < 1000) {
      return millis + " ms";
    }
    return millis < 120_000
        ? tenths(millis, 1000) + " s"
        : millis < 7_200_000 ? tenths(millis, 60_000) + " min" : tenths(millis, 3_600_000) + " h";
  }

  /** Such as "5 min ago" or "in 2 days". */
  public static String when(Instant time) {
    long seconds = Duration.between(Instant.now(), time).toSeconds();
    long far = Math.abs(seconds);
    if (far < 2) {
      return "now";
    }
    String span =
        far < 60
            ? far + " s"
            : far < 7200
                ? far / 60 + " min"
                : far < 172_800 ? far / 3600 + " h" : far / 86_400 + " days";
    return seconds < 0 ? span + " ago" : "in " + span;
  }

  public static String exact(Instant time) {
    return time.truncatedTo(ChronoUnit.SECONDS).toString();
  }

  public static String lower(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  public static String heading(String words) {
    return Character.toUpperCase(words.charAt(0)) + words.substring(1);
  }

  /** The start of the text, on one line. */
  public static String brief(String text, int length) {
    String head = text.substring(0, Math.min(text.length(), length));
    return head.replaceAll("\\s+", " ") + (head.length() < text.length() ? "…" : "");
  }

  /** An error for a list, where a whole URL would leave no room for what happened. */
  public static String shortError(String error) {
    return brief(error.replaceAll("https?://([^/\\s]+)\\S*", "$1"), 70);
  }

  /** The text as one word of a shell command. */
  public static String shell(String text) {
    return text.matches("[\\w./:@][\\w./:@-]*") ? text : "'" + text.replace("'", "'\\''") + "'";
  }

  private static String tenths(long amount, long unit) {
    long tenths = (amount * 10 + unit / 2) / unit;
    return tenths % 10 == 0 ? Long.toString(tenths / 10) : tenths / 10 + "." + tenths % 10;
  }
}
