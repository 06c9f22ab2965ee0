package rds.capture;

import static java.util.Objects.requireNonNull;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import org.springframework.util.ConcurrentReferenceHashMap;
import rds.Failure;
import rds.compare.KeySet;

/**
 * The hashed keys that one filtered query has sent. A log also holds the keys of rows that a caller
 * must not know of, so only these may be called gone. The file is a random id and then the keys.
 * Positions carry the id, so losing the file only brings a comparison.
 */
public final class SentKeys {
  private final Path file;
  private final KeySet keys = new KeySet();
  private long id;
  private long read;

  /** The files of one site. Every so often each starts again, which sheds keys that are gone. */
  public static final class Folder {
    private static final Duration LIFE = Duration.ofDays(30);
    private static final int MAX_FILES = 10_000;

    private final Path folder;
    private final Map<Path, SentKeys> open = new ConcurrentReferenceHashMap<>();

    public Folder(Path folder) {
      this.folder = folder;
    }

    public synchronized SentKeys of(long queryHash) {
      String age = "." + System.currentTimeMillis() / LIFE.toMillis();
      Path file = folder.resolve(Long.toHexString(queryHash) + age);
      try {
        if (file.toFile().length() < Long.BYTES) {
          File[] others = requireNonNull(Files.createDirectories(folder).toFile().listFiles());
          for (File other : others) {
            if (others.length >= MAX_FILES || !other.getName().endsWith(age)) {
              Files.deleteIfExists(other.toPath());
            }
          }
          open.remove(file);
          Files.write(
              file, ByteBuffer.allocate(Long.BYTES).putLong(new Random().nextLong()).array());
        }
        SentKeys sent = open.computeIfAbsent(file, SentKeys::new);
        sent.catchUp();
        return sent;
      } catch (IOException e) {
        throw cannotKeep(file, e);
      }
    }
  }

  /** Keys that are being sent. They must be saved before the stream ends. */
  public final class Additions {
    private final KeySet fresh = new KeySet();

    public void add(long key) {
      if (!has(key)) {
        fresh.add(key);
      }
    }

    public void save() {
      if (fresh.size() > 0) {
        append(fresh);
      }
    }
  }

  private SentKeys(Path file) {
    this.file = file;
  }

  /** Reads what has been added to the file, perhaps by a command such as {@code export}. */
  private synchronized void catchUp() throws IOException {
    try (DataInputStream in =
        new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
      in.skipNBytes(read);
      for (long size = Files.size(file); read + Long.BYTES <= size; read += Long.BYTES) {
        if (read == 0) {
          id = in.readLong();
        } else {
          keys.add(in.readLong());
        }
      }
    }
  }

  public synchronized long id() {
    return id;
  }

  public synchronized boolean has(long key) {
    return keys.contains(key);
  }

  public Additions additions() {
    return new Additions();
  }

  private synchronized void append(KeySet fresh) {
    ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES * fresh.size());
    fresh.stream().forEach(bytes::putLong);
    try (FileChannel out = FileChannel.open(file, StandardOpenOption.WRITE)) {
      out.lock();
      // A full disk may have left half a key.
      out.position(out.size() - out.size() % Long.BYTES);
      for (bytes.flip(); bytes.hasRemaining(); ) {
        out.write(bytes);
      }
      out.force(false);
      catchUp();
    } catch (IOException e) {
      throw cannotKeep(file, e);
    }
  }

  private static Failure cannotKeep(Path file, IOException e) {
    return Failure.failed(
        "Cannot keep %s (%s). Free some disk space there.".formatted(file, e.getMessage()), e);
  }
}
