package rds.shared;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/** Why a node cannot follow a schema's log, kept where the home's other processes can read it. */
record TroubleFile(Path file) {
  static TroubleFile of(Path folder, String schema) {
    return new TroubleFile(folder.resolve(schema + ".trouble"));
  }

  Optional<String> read() {
    try {
      return Optional.of(Files.readString(file));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of("Cannot read " + file + ": " + e);
    }
  }

  void write(String why) {
    try {
      if (!read().equals(Optional.of(why))) {
        Files.writeString(file, why);
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(getClass()).warn("Cannot write {}: {}", file, e.toString());
    }
  }

  void clear() {
    try {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      LoggerFactory.getLogger(getClass()).warn("Cannot delete {}: {}", file, e.toString());
    }
  }
}
