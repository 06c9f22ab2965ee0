package rds.request.select;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import rds.compare.KeySet;

/**
 * The hashed keys of rows that only the copy had at the last run. Leaving them out of a comparison
 * keeps it small. This is only a hint: if the source has such a key after all, its row is fetched.
 */
record LocalOnlyKeys(@Nullable Path file, long seed, KeySet keys) {
  static final int MOST = 2_000_000;

  /** For a step that must look at every local row. */
  static LocalOnlyKeys none() {
    return new LocalOnlyKeys(null, new SecureRandom().nextLong(), new KeySet());
  }

  static LocalOnlyKeys in(Path file) {
    try {
      ByteBuffer saved = ByteBuffer.wrap(Files.readAllBytes(file));
      if (saved.remaining() >= Long.BYTES) {
        return new LocalOnlyKeys(
            file,
            saved.getLong(),
            KeySet.of(
                LongStream.range(0, saved.remaining() / Long.BYTES).map(i -> saved.getLong())));
      }
    } catch (IOException e) {
      // Most steps have no such rows, and so no file.
    }
    return new LocalOnlyKeys(file, none().seed(), new KeySet());
  }

  void replace(KeySet now) {
    if (file == null || (now.size() == keys.size() && now.stream().allMatch(keys::contains))) {
      return;
    }
    try {
      if (now.size() == 0) {
        Files.deleteIfExists(file);
      } else {
        ByteBuffer saved = ByteBuffer.allocate(Long.BYTES * (1 + now.size())).putLong(seed);
        now.stream().forEach(saved::putLong);
        Files.createDirectories(requireNonNull(file.getParent()));
        Files.write(file, saved.array());
      }
    } catch (IOException e) {
      // The run has committed. Without the hint, the next one only takes longer.
    }
  }
}
