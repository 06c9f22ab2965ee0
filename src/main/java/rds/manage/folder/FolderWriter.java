package rds.manage.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import rds.Failure;
import rds.manage.folder.SiteEntry.Kind;
import rds.site.Site;
import rds.task.TaskText;

/** Writes a site as a folder, with a reference to a variable in place of each secret. */
public final class FolderWriter {
  private final Path folder;
  private final Map<Path, byte[]> files = new LinkedHashMap<>();
  private final List<String> variables = new ArrayList<>();

  /** In upper case, since some file systems ignore it. */
  private final Set<String> names = new HashSet<>();

  private FolderWriter(Path folder) {
    this.folder = folder;
  }

  /** Gives the variables that another site needs to apply the folder. */
  public static List<String> dump(Site site, Path folder, boolean overwrite) throws IOException {
    FolderWriter writer = new FolderWriter(folder);
    List<String> lines = new ArrayList<>();
    for (SiteEntry entry : site.store().transaction(new StoredEntries(site)::read).values()) {
      lines.addAll(TaskText.block(entry.kind().element(), writer.elements(entry)));
    }
    String index = String.join("\n", TaskText.block("Site", lines)) + "\n";
    writer.files.put(folder.resolve(FolderReader.INDEX), index.getBytes(UTF_8));
    writer.write(overwrite);
    return writer.variables;
  }

  private List<String> elements(SiteEntry entry) {
    List<String> lines = new ArrayList<>();
    for (String element : entry.values().keySet()) {
      if (element.equals(SiteEntry.XML)) {
        lines.addAll(addFile(entry));
      } else if (!entry.isSecret(element)) {
        entry.all(element).forEach(text -> lines.add(TaskText.element(element, text)));
      } else if (entry.kind() != Kind.ACCOUNT) {
        String owner = entry.get("Name") == null ? entry.name() : entry.need("Name");
        String variable = free("RDS_" + owner + "_" + element, "\\W+").toUpperCase(Locale.ROOT);
        variables.add(variable);
        lines.add(TaskText.element(element, "env:" + variable));
      }
    }
    return lines;
  }

  /** Gives the {@code File} element, if the name cannot be the file's. */
  private List<String> addFile(SiteEntry entry) {
    String subfolder = FolderReader.subfolder(entry.kind()) + "/";
    String name = entry.name().replace('/', '_');
    String stem = free(subfolder + name, "[^\\w /-]+");
    // The text may declare the encoding that it once came in.
    String xml =
        entry
            .need(SiteEntry.XML)
            .replaceFirst("(?i)\\A(<\\?xml[^>]*encoding\\s*=\\s*.)(?!utf-8)[\\w.-]+", "$1UTF-8");
    files.put(folder.resolve(stem + ".xml"), xml.getBytes(UTF_8));
    return stem.equals(subfolder + entry.name())
        ? List.of()
        : List.of(TaskText.element("File", stem + ".xml"));
  }

  private String free(String wanted, String unsafe) {
    String stem = wanted.replaceAll(unsafe, "_");
    String name = stem;
    for (int n = 2; !names.add(name.toUpperCase(Locale.ROOT)); n++) {
      name = stem + "_" + n;
    }
    return name;
  }

  /** A task file that stayed behind would be applied as one more task. */
  private void write(boolean overwrite) throws IOException {
    List<Path> old = new ArrayList<>(List.of(folder.resolve(FolderReader.INDEX)));
    for (Kind kind : FolderReader.DOCUMENTS) {
      old.addAll(FolderReader.files(folder, kind));
    }
    for (Path file : old) {
      if (Files.exists(file) && !Arrays.equals(Files.readAllBytes(file), files.get(file))) {
        if (!overwrite) {
          throw Failure.wrong(
              file
                  + " would be lost. Name a new folder, or add --overwrite to replace what is there.");
        }
        Files.delete(file);
      }
    }
    for (Map.Entry<Path, byte[]> file : files.entrySet()) {
      Files.createDirectories(file.getKey().toAbsolutePath().resolveSibling(""));
      Files.write(file.getKey(), file.getValue());
    }
  }
}
