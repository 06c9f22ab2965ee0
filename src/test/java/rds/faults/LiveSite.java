package rds.faults;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import rds.testing.Engine;
import rds.testing.Program;
import rds.testing.Servers;
import rds.testing.TestDb;
import rds.testing.TestSite;

/** {@code rds serve} as a process that can be killed and started again. */
final class LiveSite implements AutoCloseable {
  final TestSite commands;
  final int port = Servers.freePort();
  private final Path folder;
  private final Path temporary;
  private Program program;

  LiveSite(Path folder) throws IOException {
    this.folder = folder;
    this.temporary = Files.createDirectories(folder.resolve("tmp"));
    this.commands = new TestSite(folder.resolve("home"));
  }

  void start() throws IOException {
    program =
        new Program(
            folder,
            "RDS_HOME=" + commands.home.folder(),
            "JAVA_OPTS=-Xmx256m -XX:TieredStopAtLevel=1 -Drds.limit.stallSeconds=3 -Drds.limit.snapshotSeconds=5 -Djava.io.tmpdir="
                + temporary,
            Program.RDS,
            "serve",
            "--port",
            "" + port);
  }

  void awaitStart() {
    program.awaitOutput("(serving) at");
  }

  void killAndStart() throws IOException {
    program.close();
    start();
    awaitStart();
  }

  /** Makes the kernel refuse any write past this size in any file, as a full disk would. */
  void limitFiles(String bytes) throws IOException, InterruptedException {
    try (Program limit =
        new Program(
            folder, "prlimit", "--pid", "" + program.process.pid(), "--fsize=" + bytes + ":")) {
      limit.ends(0);
    }
  }

  /** Empties the store's write-ahead log, and gives a size that one run's records stay within. */
  long shrinkStore() {
    new TestDb(Engine.SQLITE, "jdbc:sqlite:" + commands.home.folder().resolve("store.sqlite"))
        .sql("PRAGMA wal_checkpoint(TRUNCATE)");
    return 100_000;
  }

  /**
   * Working files that have a name, and those in the scratch folder that the process holds open.
   */
  List<Path> workingFiles() throws IOException {
    List<Path> files = new ArrayList<>();
    for (Path root : List.of(temporary, commands.home.scratch())) {
      try (Stream<Path> all = Files.walk(root)) {
        all.skip(1)
            .filter(file -> !file.startsWith(commands.home.scratch().resolve("tomcat")))
            // These notes are meant to outlast their run.
            .filter(file -> !file.startsWith(commands.home.scratch().resolve("equal-tables")))
            .filter(file -> !file.startsWith(commands.home.scratch().resolve("copied-columns")))
            .filter(file -> !file.equals(commands.home.scratch().resolve("downloads")))
            .forEach(files::add);
      }
    }
    for (File descriptor : new File("/proc/" + program.process.pid() + "/fd").listFiles()) {
      try {
        Stream.of(Files.readSymbolicLink(descriptor.toPath()))
            .filter(file -> file.startsWith(commands.home.scratch()))
            .forEach(files::add);
      } catch (NoSuchFileException closed) {
        // It was closed while we looked.
      }
    }
    return files;
  }

  @Override
  public void close() {
    if (program != null) {
      program.close();
    }
  }
}
