package rds.cli;

import com.github.luben.zstd.util.ZstdVersion;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.Writer;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import org.mariadb.jdbc.MariaDbDataSource;
import org.postgresql.PGConnection;
import org.springframework.util.FileSystemUtils;
import org.sqlite.util.LibraryLoaderUtil;
import rds.task.TaskText;

/**
 * What {@code ./rds} runs once for each build and JDK, to make later starts quick. It unpacks the
 * native libraries, and loads the classes that commands use so that the JVM can archive them.
 */
public final class TrainingRun {
  private TrainingRun() {}

  /** The one argument is the folder for the native libraries, and the JVM options that use them. */
  public static void main(String[] args) throws IOException, URISyntaxException {
    Path folder = Path.of(args[0]);
    Files.write(
        folder.resolve("options"), options(folder).stream().map(TrainingRun::quoted).toList());

    Path home = Files.createTempDirectory("rds-training");
    PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
    Terminal terminal = new Terminal(InputStream.nullInputStream(), nowhere, nowhere, false);
    System.setProperty("rds.log", "OFF");
    Main.run(terminal, "demo", "--once");
    List<String> step =
        TaskText.block("RunSQL", List.of(TaskText.element("SQL", "DELETE FROM ccMembers")));
    Path task = Files.writeString(home.resolve("t.xml"), TaskText.task("default", step));
    Main.run(terminal, "run", task.toString(), "--json", "--home", home.toString());
    Main.run(terminal, "task", "list", "--home", home.toString());
    FileSystemUtils.deleteRecursively(home);

    // No server is at hand to make these load by use.
    for (Class<?> each : List.of(Main.class, PGConnection.class, MariaDbDataSource.class)) {
      loadAllBeside(each);
    }
    System.exit(0);
  }

  private static List<String> options(Path folder) throws IOException {
    List<String> options = new ArrayList<>();
    String sqlite = LibraryLoaderUtil.getNativeLibName();
    if (unpack(
        LibraryLoaderUtil.getNativeLibResourcePath() + "/" + sqlite, folder.resolve(sqlite))) {
      options.add("-Dorg.sqlite.lib.path=" + folder);
    }
    if (unpack(zstd(), folder.resolve("zstd"))) {
      options.add("-DZstdNativePath=" + folder.resolve("zstd"));
    }
    // Newer JDKs warn without it, and older ones start more slowly with it.
    if (Runtime.version().feature() >= 22) {
      options.add("--enable-native-access=ALL-UNNAMED");
    }
    return options;
  }

  private static String quoted(String option) {
    return '"' + option.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  private static String zstd() {
    String os = System.getProperty("os.name").toLowerCase(Locale.ROOT);
    return "/%s/%s/%s"
        .formatted(
            os.startsWith("mac") ? "darwin" : os,
            System.getProperty("os.arch"),
            System.mapLibraryName("zstd-jni-" + ZstdVersion.VERSION));
  }

  /** On a platform where this finds nothing, the library unpacks itself at each start. */
  private static boolean unpack(String resource, Path file) throws IOException {
    try (InputStream library = TrainingRun.class.getResourceAsStream(resource)) {
      return library != null && Files.copy(library, file) > 0;
    }
  }

  private static void loadAllBeside(Class<?> sibling) throws IOException, URISyntaxException {
    try (JarFile jar =
        new JarFile(
            new File(sibling.getProtectionDomain().getCodeSource().getLocation().toURI()))) {
      jar.stream()
          .map(ZipEntry::getName)
          .filter(name -> name.endsWith(".class") && !name.contains("-"))
          .forEach(name -> load(name.replace(".class", "").replace('/', '.')));
    }
  }

  private static void load(String name) {
    try {
      Class.forName(name, false, TrainingRun.class.getClassLoader());
    } catch (ClassNotFoundException | LinkageError needsAnOptionalLibrary) {
      // Then no run can use it either.
    }
  }
}
