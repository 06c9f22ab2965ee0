package rds.capture.log;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import javax.crypto.Cipher;
import javax.crypto.spec.SecretKeySpec;
import rds.Failure;
import rds.capture.ChangedKeys;
import rds.spill.Spool;
import rds.value.Row;

/**
 * The keys of one table's changed rows, in the order of their commits. It lives only as long as its
 * reader, in files that have no name. A mark is an offset, encrypted so that a caller can neither
 * make one up nor tell the length of hidden keys.
 */
public final class KeyLog {
  private static final int SEGMENTS = 8;
  private static final int SEGMENT_ENTRIES = ChangedKeys.MAX_ENTRIES / SEGMENTS;
  private static final int SEGMENT_BYTES = 8 << 20;
  private static final int BATCH_BYTES = 400_000;
  private static final int BLOCK = 16;

  private static final class Segment {
    final Spool keys;
    final long start;
    int entries;
    long written;

    Segment(Spool keys, long start) {
      this.keys = keys;
      this.start = start;
    }

    long end() {
      return start + keys.size();
    }
  }

  /** Distinct keys, and the offset after them. */
  private record Part(List<List<String>> keys, long next) {}

  final String id = UUID.randomUUID().toString();
  private final LoggedTable table;
  private final Path folder;
  private final byte[] secret = new byte[BLOCK];
  private final Deque<Segment> segments = new ArrayDeque<>();
  private final Row row = new Row();
  private long end;

  /** What changed after an earlier offset is not known. */
  private long floor;

  /** Every later snapshot shows the changes up to here. Negative until that is known of any. */
  private long visible = -1;

  private boolean closed;

  KeyLog(LoggedTable table, Path folder) {
    this.table = table;
    this.folder = folder;
    new SecureRandom().nextBytes(secret);
  }

  public LoggedTable table() {
    return table;
  }

  /** Gives the offset after the entry. */
  synchronized long add(List<String> key) {
    if (closed) {
      return end;
    }
    Segment last = segments.peekLast();
    if (last == null
        || last.end() != end
        || last.entries == SEGMENT_ENTRIES
        || last.keys.size() > SEGMENT_BYTES) {
      last = new Segment(new Spool(folder), end);
      segments.add(last);
      if (segments.size() > SEGMENTS) {
        dropOldest();
      }
    }
    row.clear();
    key.forEach(row::add);
    last.keys.add(row);
    last.entries++;
    last.written = System.currentTimeMillis();
    end = last.end();
    return end;
  }

  /** Notes that any row may have changed, and gives the offset after that. */
  synchronized long addUnknown() {
    floor = ++end;
    return end;
  }

  synchronized void showUpTo(long offset) {
    visible = offset;
  }

  synchronized boolean hasInvisible() {
    return visible < end;
  }

  synchronized Optional<String> mark() {
    return closed || visible < 0 ? Optional.empty() : Optional.of(markOf(visible));
  }

  synchronized boolean endsAt(String mark) {
    return offset(mark).equals(OptionalLong.of(end));
  }

  /** The first batch is read at once, so that only a long list can be overtaken by pruning. */
  synchronized Optional<ChangedKeys> after(String mark) {
    OptionalLong from = offset(mark);
    if (from.isEmpty()) {
      return Optional.empty();
    }
    long to = end;
    Part first = read(from.getAsLong(), to);
    return Optional.of(
        reader -> {
          for (Part part = first; !part.keys().isEmpty(); part = read(part.next(), to)) {
            reader.accept(table.batch(part.keys()));
          }
        });
  }

  private OptionalLong offset(String mark) {
    if (closed || !mark.matches("\\p{XDigit}{32}")) {
      return OptionalLong.empty();
    }
    ByteBuffer plain = ByteBuffer.wrap(crypt(Cipher.DECRYPT_MODE, HexFormat.of().parseHex(mark)));
    long offset = plain.getLong();
    return plain.getLong() == 0 && offset >= floor ? OptionalLong.of(offset) : OptionalLong.empty();
  }

  private String markOf(long offset) {
    byte[] block = ByteBuffer.allocate(BLOCK).putLong(offset).array();
    return HexFormat.of().formatHex(crypt(Cipher.ENCRYPT_MODE, block));
  }

  @SuppressWarnings("InsecureCryptoUsage") // One block needs no chaining.
  private byte[] crypt(int mode, byte[] block) {
    try {
      Cipher cipher = Cipher.getInstance("AES/ECB/NoPadding");
      cipher.init(mode, new SecretKeySpec(secret, "AES"));
      return cipher.doFinal(block);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private synchronized Part read(long from, long to) {
    Set<List<String>> keys = new LinkedHashSet<>();
    if (from < to && (segments.isEmpty() || segments.getFirst().start > from)) {
      throw Failure.passing("The log of changes was pruned while it was being read.", null);
    }
    long at = from;
    for (Segment segment : segments) {
      if (segment.start > at || segment.end() <= at) {
        continue;
      }
      Spool.Cursor cursor = segment.keys.from(at - segment.start);
      while (cursor.hasNext()
          && at < to
          && keys.size() < table.batchSize()
          && at - from < BATCH_BYTES) {
        cursor.next(row);
        keys.add(row.texts().stream().map(Objects::requireNonNull).toList());
        at = segment.start + cursor.position();
      }
    }
    return new Part(new ArrayList<>(keys), at);
  }

  /** Drops the files whose entries are all older than this time, or of no more use. */
  synchronized void prune(Instant before) {
    while (!segments.isEmpty()
        && (segments.getFirst().written <= before.toEpochMilli()
            || segments.getFirst().end() <= floor)) {
      dropOldest();
    }
  }

  private void dropOldest() {
    Segment oldest = segments.removeFirst();
    floor = Math.max(floor, oldest.end());
    oldest.keys.close();
  }

  synchronized boolean isClosed() {
    return closed;
  }

  /** Gives up every mark. Whoever next asks for the table starts a new log. */
  synchronized void close() {
    closed = true;
    while (!segments.isEmpty()) {
      dropOldest();
    }
  }
}
