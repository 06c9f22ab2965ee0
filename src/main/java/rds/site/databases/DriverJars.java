package rds.site.databases;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import rds.Failure;
import rds.site.store.FailureText;

/**
 * Loads the jars in a home's drivers folder, each once in a process. A second copy of an embedded
 * database's driver would find the files locked by the first.
 */
public final class DriverJars extends URLClassLoader {
  private static final Map<Path, DriverJars> BY_FOLDER = new ConcurrentHashMap<>();

  private DriverJars() {
    super(new URL[0], DriverJars.class.getClassLoader());
  }

  /** Copies a jar there. One of the same name is replaced, and stays in use until a restart. */
  public static void add(Path jar, Path folder) throws IOException {
    String name = String.valueOf(jar.getFileName());
    if (!name.endsWith(".jar") || !isJar(jar)) {
      throw Failure.wrong("There is no jar at %s. Give the driver's .jar file.".formatted(jar));
    }
    Path part =
        Files.copy(jar, folder.resolve(name + ".part"), StandardCopyOption.REPLACE_EXISTING);
    Files.move(part, folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
  }

  private static boolean isJar(Path file) {
    try (JarFile jar = new JarFile(file.toFile())) {
      return jar.size() > 0;
    } catch (IOException e) {
      return false;
    }
  }

  /** With any jars that have been added since the last call. */
  static ClassLoader in(Path folder) {
    DriverJars loader = BY_FOLDER.computeIfAbsent(folder, any -> new DriverJars());
    try (Stream<Path> files = Files.list(folder)) {
      for (Path jar : files.filter(file -> file.toString().endsWith(".jar")).sorted().toList()) {
        loader.addURL(jar.toUri().toURL());
      }
      return loader;
    } catch (IOException e) {
      throw FailureText.explain(e);
    }
  }
}
