package rds.engine.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads one message of {@code test_decoding}, such as {@code table "public"."t": UPDATE: old-key:
 * "id"[integer]:1 new-tuple: "id"[integer]:2 "v"["text"]:'it''s'}. Its bytes are in the database's
 * encoding, in which no character has a part that looks like ASCII.
 */
final class WalLine {
  private static final String NEW_ROW = " new-tuple:";

  private final byte[] bytes;
  private final int end;
  private final Charset charset;
  private int at;

  WalLine(ByteBuffer message, Charset charset) {
    this.bytes = message.array();
    this.at = message.arrayOffset() + message.position();
    this.end = at + message.remaining();
    this.charset = charset;
  }

  /** Moves past these words if they come next. */
  boolean take(String words) {
    boolean found = isAt(words);
    at += found ? words.length() : 0;
    return found;
  }

  private boolean isAt(String words) {
    for (int i = 0; i < words.length(); i++) {
      if (at + i == end || bytes[at + i] != words.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  long number() {
    return Long.parseLong(new String(bytes, at, end - at, ISO_8859_1));
  }

  /** A table's name with its schema, both quoted. */
  String table() {
    int from = at;
    skipTo(':', ',', '"');
    return text(from, at);
  }

  /**
   * The keys of the row before and after the change, or one if they are the same. A key that the
   * log does not give whole is null.
   */
  List<@Nullable List<String>> keys(List<String> columns) {
    int start = at;
    List<@Nullable List<String>> keys = new ArrayList<>(2);
    if (take(": UPDATE: old-key:")) {
      keys.add(key(columns, true));
      keys.add(take(NEW_ROW) ? key(columns, false) : null);
    } else {
      boolean ofRow = take(": UPDATE:") || take(": INSERT:") || take(": DELETE:");
      keys.add(ofRow && !isAt(" (no-tuple-data)") ? key(columns, false) : null);
    }
    at = start;
    return keys.size() == 2 && keys.get(0) != null && keys.get(0).equals(keys.get(1))
        ? keys.subList(0, 1)
        : keys;
  }

  private @Nullable List<String> key(List<String> columns, boolean readAll) {
    String[] values = new String[columns.size()];
    int found = 0;
    while ((readAll || found < values.length) && !isAt(NEW_ROW) && take(" ")) {
      int from = at;
      skipTo('[', '[', '"');
      int index = columns.indexOf(text(from, at));
      skipTo(':', ':', '"');
      from = ++at;
      skipTo(' ', ' ', '\'');
      String value = index < 0 ? null : value(text(from, at));
      if (value != null) {
        values[index] = value;
        found++;
      }
    }
    return found == values.length ? Arrays.asList(values) : null;
  }

  private static @Nullable String value(String written) {
    if (written.endsWith("'")) {
      return written.substring(written.indexOf('\'') + 1, written.length() - 1).replace("''", "'");
    }
    return written.equals("null") || written.equals("unchanged-toast-datum") ? null : written;
  }

  /** Moves to the next of two signs that is outside quotes, or to the end. */
  private void skipTo(char one, char other, char quote) {
    for (boolean quoted = false; at < end; at++) {
      if (bytes[at] == quote) {
        quoted = !quoted;
      } else if (!quoted && (bytes[at] == one || bytes[at] == other)) {
        return;
      }
    }
  }

  private String text(int from, int to) {
    return new String(bytes, from, to - from, charset);
  }
}
