package rds.journal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DSYNC;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import rds.Failure;

/**
 * A file for each run: a first line, the blocks, the index, and a last line that says where the
 * index starts. Drafts lie in a folder of their own, so that looking for them is cheap.
 */
public final class FolderArchive implements Archive {
  private static final byte[] HEAD = "RDS journal\n".getBytes(UTF_8);

  private static final Pattern TAIL = Pattern.compile("\nindex at (0\\d{18})\n");
  private static final int TAIL_BYTES = 30;
  private static final Pattern NAME = Pattern.compile("(\\d{1,18})\\.journal");

  private final Path entries;
  private final Path drafts;
  private final Path pruned;

  private interface Io<T> {
    T get() throws IOException;
  }

  /** The folder must exist. */
  public FolderArchive(Path folder) {
    entries = folder;
    drafts = folder.resolve("drafts");
    pruned = folder.resolve("pruned");
  }

  @Override
  public Instant now() {
    return Instant.now();
  }

  @Override
  public Draft draft(long run) {
    Path path = file(io(() -> Files.createDirectories(drafts)), run);
    FileChannel file = io(() -> FileChannel.open(path, CREATE, WRITE, TRUNCATE_EXISTING));
    return new Draft() {
      @Override
      public long append(byte[] block, int length) {
        if (io(file::position) == 0) {
          io(() -> write(file, ByteBuffer.wrap(HEAD)));
        }
        return io(() -> write(file, ByteBuffer.wrap(block, 0, length)));
      }

      @Override
      public void truncate(long position) {
        io(() -> file.truncate(position));
      }

      @Override
      public void seal(byte[] index, Instant written) {
        byte[] tail =
            String.format(Locale.ROOT, "\nindex at %019d\n", append(index, index.length))
                .getBytes(UTF_8);
        append(tail, tail.length);
        io(
            () -> {
              Files.setLastModifiedTime(file(drafts, run), FileTime.from(written));
              file.force(false);
              return force(drafts);
            });
      }

      @Override
      public void close() {
        io(
            () -> {
              file.close();
              return file;
            });
      }
    };
  }

  @Override
  public List<Long> drafts() {
    return runs(drafts, 0);
  }

  @Override
  public void keep(long run) {
    io(() -> Files.move(file(drafts, run), file(entries, run), StandardCopyOption.ATOMIC_MOVE));
    force(entries);
  }

  @Override
  public void discard(long run) {
    io(() -> Files.deleteIfExists(file(drafts, run)));
  }

  @Override
  public List<Long> entries(long first) {
    return runs(entries, first);
  }

  @Override
  public Optional<byte[]> index(long run) {
    Path file = file(entries, run);
    return Files.exists(file)
        ? Optional.of(index(file).orElseThrow(() -> JournalEntry.damaged(run, "it is cut short")))
        : Optional.empty();
  }

  @Override
  public Optional<byte[]> draftIndex(long run) {
    return Files.exists(file(drafts, run)) ? index(file(drafts, run)) : Optional.empty();
  }

  private Optional<byte[]> index(Path file) {
    long end = io(() -> Files.size(file)) - TAIL_BYTES;
    Matcher tail = TAIL.matcher(end < 0 ? "" : ISO_8859_1.decode(read(file, end, TAIL_BYTES)));
    long length = tail.matches() ? end - Long.parseLong(tail.group(1)) : -1;
    return length < 0 || length > Integer.MAX_VALUE
        ? Optional.empty()
        : Optional.of(read(file, end - length, (int) length).array());
  }

  @Override
  public ByteBuffer block(long run, long position, int length) {
    return read(file(Files.exists(file(drafts, run)) ? drafts : entries, run), position, length);
  }

  /** The mark moves before files go, so that no replay can pass over a gap. */
  @Override
  public void prune(Instant before) {
    if (modified(pruned).filter(Instant.now().minus(Duration.ofHours(1))::isBefore).isPresent()) {
      return;
    }
    List<Long> old =
        entries(0).stream()
            .takeWhile(run -> modified(file(entries, run)).filter(before::isAfter).isPresent())
            .toList();
    markPruned(old.isEmpty() ? 0 : old.get(old.size() - 1));
    old.forEach(run -> io(() -> Files.deleteIfExists(file(entries, run))));
  }

  @Override
  public void markPruned(long run) {
    Path next = io(() -> Files.createTempFile(entries, "pruned", null));
    io(() -> Files.writeString(next, Math.max(pruned(), run) + "\n", WRITE, DSYNC));
    io(() -> Files.move(next, pruned, StandardCopyOption.ATOMIC_MOVE));
  }

  @Override
  public long pruned() {
    return Files.exists(pruned) ? Long.parseLong(io(() -> Files.readString(pruned)).strip()) : 0;
  }

  private Optional<Instant> modified(Path file) {
    return io(
        () -> {
          try {
            return Optional.of(Files.getLastModifiedTime(file).toInstant());
          } catch (NoSuchFileException e) {
            return Optional.empty();
          }
        });
  }

  private List<Long> runs(Path folder, long first) {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    return io(
        () -> {
          try (Stream<Path> files = Files.list(folder)) {

            return files
                .map(file -> NAME.matcher(file.getFileName().toString()))
                .filter(Matcher::matches)
                .map(name -> Long.parseLong(name.group(1)))
                .filter(run -> run >= first)
                .sorted()
                .toList();
          }
        });
  }

  private static Path file(Path folder, long run) {
    return folder.resolve(run + ".journal");
  }

  private static long write(FileChannel file, ByteBuffer bytes) throws IOException {
    long position = file.position();
    while (bytes.hasRemaining()) {
      file.write(bytes);
    }
    return position;
  }

  private ByteBuffer read(Path path, long position, int length) {
    return io(
        () -> {
          try (FileChannel file = FileChannel.open(path, READ)) {
            ByteBuffer bytes = ByteBuffer.allocate(length);
            while (bytes.hasRemaining()) {
              if (file.read(bytes, position + bytes.position()) < 0) {
                throw new EOFException(path + " is cut short");
              }
            }
            return bytes.flip();
          }
        });
  }

  /** Makes a folder's names durable. Windows cannot open a folder, and has no need to. */
  private static Path force(Path folder) {
    try (FileChannel names = FileChannel.open(folder, READ)) {
      names.force(true);
    } catch (IOException e) {
      // Not every file system can do it.
    }
    return folder;
  }

  private <T> T io(Io<T> action) {
    try {
      return action.get();
    } catch (IOException e) {
      throw Failure.failed(
          "Cannot use the journal in %s: %s. Check the disk's space and the folder's owner."
              .formatted(entries, e.getMessage()),
          e);
    }
  }
}
