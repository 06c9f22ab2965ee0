package rds.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import rds.testing.Program;

/** A peer's jars, which its own POM in bench/ lists, so that the build depends on none of them. */
final class PeerJars {
  private PeerJars() {}

  /** Fetches them the first time. */
  static String classpath(String peer, Path folder) throws IOException, InterruptedException {
    Path jars = Path.of("target", peer).toAbsolutePath();
    if (!Files.exists(jars)) {
      String pom = Path.of("bench", peer + ".xml").toAbsolutePath().toString();
      try (Program fetch =
          new Program(
              folder,
              "mvn",
              "-B",
              "-q",
              "-f",
              pom,
              "dependency:copy-dependencies",
              "-DoutputDirectory=" + jars)) {
        fetch.ends(0);
      }
    }
    return jars + "/*";
  }
}
