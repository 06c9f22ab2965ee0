package rds.shared;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import rds.Failure;

/**
 * That this node has joined a schema, as a file in its home says.
 *
 * @param sealedSettings the Kafka client's, encrypted; empty if there are none
 * @param joined tells one joining from the next, whose SQLite file may be another
 */
record SchemaMembership(
    String schema, String kafka, String node, String sealedSettings, String joined) {
  static final String SUFFIX = ".properties";
  private static final String VERSION = "1";

  static Optional<SchemaMembership> read(Path folder, String schema) {
    Path file = folder.resolve(schema + SUFFIX);
    Properties stored = new Properties();
    try (InputStream in = Files.newInputStream(file)) {
      stored.load(in);
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (!VERSION.equals(stored.getProperty("version"))) {
      throw Failure.failed(
          file
              + " is damaged, or from a newer RDS. Upgrade this one, or delete it and join again.");
    }
    return Optional.of(
        new SchemaMembership(
            schema,
            stored.getProperty("kafka", ""),
            stored.getProperty("node", ""),
            stored.getProperty("settings", ""),
            stored.getProperty("joined", "")));
  }

  void write(Path folder) throws IOException {
    Properties stored = new Properties();
    stored.putAll(Map.of("version", VERSION, "kafka", kafka, "node", node));
    stored.putAll(Map.of("settings", sealedSettings, "joined", joined));
    Path draft = Files.createTempFile(folder, schema, null);
    try (OutputStream out = Files.newOutputStream(draft, StandardOpenOption.SYNC)) {
      stored.store(out, "Change this with: rds shared join");
    }
    Files.move(draft, folder.resolve(schema + SUFFIX), StandardCopyOption.ATOMIC_MOVE);
  }
}
