package rds.site.tasks;

import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ConcurrentLruCache;
import rds.Cure;
import rds.Failure;
import rds.Words;
import rds.site.history.RunHistory;
import rds.site.store.NameRules;
import rds.site.store.Store;
import rds.site.tasks.Document.Kind;
import rds.site.tasks.Document.Version;
import rds.task.Content;
import rds.task.Contents;
import rds.task.ResponseTask;
import rds.task.ServeStep;
import rds.task.TaskXml;

/** The site's tasks and contents, with their earlier versions. */
public final class Documents implements Contents {
  private static final int VERSIONS_KEPT = 50;

  /** By XML. Each fetch of a plain table first looks for its name among all contents. */
  private static final ConcurrentLruCache<String, String> CONTENT_NAMES =
      new ConcurrentLruCache<>(1000, xml -> TaskXml.content(xml).name());

  private final Store store;
  private final Timetable timetable;

  /** A change. What is null stays as it is, or for a new document: enabled, and on demand. */
  public record Edit(
      String name, String xml, @Nullable Schedule schedule, @Nullable Boolean enabled) {
    public Edit(String name, String xml) {
      this(name, xml, null, null);
    }
  }

  public Documents(Store store, Timetable timetable) {
    this.store = store;
    this.timetable = timetable;
  }

  /** Adds the document, or replaces the one of that name, which keeps its grants and history. */
  public Document put(Kind kind, Edit edit, String author) {
    check(kind, edit);
    return store.transaction(() -> write(kind, find(kind, edit.name()).orElse(null), edit, author));
  }

  /** Changes or renames {@code old}, or adds a document if that is null. It replaces no other. */
  public Document save(Kind kind, @Nullable Document old, Edit edit, String author) {
    check(kind, edit);
    return store.transaction(
        () -> {
          if (find(kind, edit.name()).filter(d -> old == null || d.id() != old.id()).isPresent()) {
            throw Failure.wrong(
                "There is already a %s \"%s\". Choose another name."
                    .formatted(kind.noun(), edit.name()));
          }
          return write(kind, old, edit, author);
        });
  }

  private static void check(Kind kind, Edit edit) {
    NameRules.checked(kind.noun(), edit.name());
    kind.check(edit.xml());
    if (kind != Kind.REQUEST && edit.schedule() != null) {
      throw Failure.wrong("Only a request task has a schedule. Leave it out here.");
    }
  }

  private Document write(Kind kind, @Nullable Document old, Edit edit, String author) {
    String name = edit.name().strip();
    Map<String, List<String>> senders = old == null ? Map.of() : senders(old);
    String folded = NameRules.folded(name);
    String update = "UPDATE documents SET name = ?, folded = ?, xml = ? WHERE id = ?";
    String insert =
        "INSERT INTO documents (kind, name, folded, xml) VALUES (?, ?, ?, ?) RETURNING id";
    long id =
        old != null && store.update(update, name, folded, edit.xml(), old.id()) > 0
            ? old.id()
            : store.number(insert, kind, name, folded, edit.xml());
    requireDefined(senders);
    if (old == null || !old.xml().equals(edit.xml())) {
      keepVersion(id, edit.xml(), author);
      timetable.retry(id);
    }
    if (kind == Kind.REQUEST) {
      timetable.put(id, edit.schedule());
    }
    if (edit.enabled() != null) {
      enable(find(kind, id).orElseThrow(), edit.enabled());
    }
    return find(kind, id).orElseThrow();
  }

  private void keepVersion(long id, String xml, String author) {
    String insert = "INSERT INTO versions (document, xml, author, saved) VALUES (?, ?, ?, ?)";
    store.update(insert, id, xml, author, Instant.now());
    store.update(
        """
        DELETE FROM versions WHERE document = ? AND id NOT IN
          (SELECT id FROM versions WHERE document = ? ORDER BY id DESC LIMIT ?)
        """,
        id,
        id,
        VERSIONS_KEPT);
  }

  public void enable(Document document, boolean enabled) {
    store.atomically(
        () -> {
          String sql = "UPDATE documents SET enabled = ? WHERE id = ? AND enabled <> ?";
          if (store.update(sql, enabled, document.id(), enabled) > 0 && enabled) {
            timetable.restart(document.id());
          }
        });
  }

  /** A task's runs are rolled back first, so that none writes once the task has gone. */
  public void remove(Document document) {
    cancelRuns(document);
    delete(document);
  }

  /** Waits for them to end, so it cannot be part of a transaction. */
  public void cancelRuns(Document task) {
    new RunHistory(store).cancelAll(task.id(), "the removal of its task");
  }

  /** The second half of {@link #remove}. */
  public void delete(Document document) {
    store.atomically(
        () -> {
          Map<String, List<String>> senders = senders(document);
          store.update("DELETE FROM documents WHERE id = ?", document.id());
          requireDefined(senders);
        });
  }

  /** The response tasks that send this content, by the name that they have for it. */
  private Map<String, List<String>> senders(Document content) {
    Map<String, List<String>> senders = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Document task :
        content.kind() == Kind.CONTENT ? list(Kind.RESPONSE) : List.<Document>of()) {
      for (ResponseTask.Step step : TaskXml.response(task.xml()).steps()) {
        if (step instanceof ServeStep serve
            && serve.from() instanceof ServeStep.Named named
            && named.content()
            && definition(named.name()).filter(found -> found.id() == content.id()).isPresent()) {
          senders.computeIfAbsent(named.name(), any -> new ArrayList<>()).add(task.name());
        }
      }
    }
    return senders;
  }

  /** A name with no definition means its whole table, which those tasks would begin to send. */
  private void requireDefined(Map<String, List<String>> senders) {
    senders.forEach(
        (name, tasks) -> {
          if (definition(name).isEmpty()) {
            throw Failure.wrong(
                "Without the content \"%s\", the whole table of that name would be sent by: %s. Change or remove those response tasks first."
                    .formatted(name, String.join(", ", new LinkedHashSet<>(tasks))));
          }
        });
  }

  /** The content that is stored under this name, or else has it as its {@code Name}. */
  private Optional<Document> definition(String name) {
    return find(Kind.CONTENT, name)
        .or(
            () ->
                list(Kind.CONTENT).stream()
                    .filter(each -> CONTENT_NAMES.get(each.xml()).equalsIgnoreCase(name))
                    .findFirst());
  }

  public List<Document> list(Kind kind) {
    return select("kind = ? ORDER BY folded", kind);
  }

  public Optional<Document> find(Kind kind, long id) {
    return select("kind = ? AND id = ?", kind, id).stream().findFirst();
  }

  public Optional<Document> find(Kind kind, String name) {
    return select("kind = ? AND folded = ?", kind, NameRules.folded(name)).stream().findFirst();
  }

  @Override
  public Optional<Content> find(String name) {
    return definition(name).map(Documents::content);
  }

  public Document named(Kind kind, String name) {
    Supplier<List<String>> known = () -> list(kind).stream().map(Document::name).toList();
    return find(kind, name)
        .orElseThrow(
            () -> NameRules.unknown(kind.noun(), name, known.get(), kind.adding, kind.command));
  }

  /** The request tasks, and then the response tasks. */
  public List<Document> tasks() {
    return Stream.concat(list(Kind.REQUEST).stream(), list(Kind.RESPONSE).stream()).toList();
  }

  /** The newest first. */
  public List<Version> versions(Document document) {
    return store.list(
        "SELECT * FROM versions WHERE document = ? ORDER BY id DESC",
        (row, n) ->
            new Version(
                row.getLong("id"),
                row.getString("xml"),
                row.getString("author"),
                Store.instant(row, "saved")),
        document.id());
  }

  /** A disabled content fails, since the table of its name might show more than it did. */
  private static Content content(Document document) {
    if (!document.enabled()) {
      String enable = "Enable it with: rds content enable " + Words.shell(document.name());
      throw Failure.wrong("The content \"%s\" is disabled.".formatted(document.name()))
          .curedBy(Cure.Action.ENABLE_CONTENT.of(Long.toString(document.id()), enable));
    }
    return TaskXml.content(document.xml());
  }

  private List<Document> select(String where, Object... values) {
    return store.list(
        "SELECT * FROM documents WHERE " + where,
        (row, n) ->
            new Document(
                row.getLong("id"),
                Kind.valueOf(row.getString("kind")),
                row.getString("name"),
                row.getString("xml"),
                row.getBoolean("enabled")),
        values);
  }
}
