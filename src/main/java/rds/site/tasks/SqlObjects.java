package rds.site.tasks;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import rds.Progress;
import rds.site.store.Locks;
import rds.site.store.Store;

/** What SQL statements have named, so that later ones can drop it: views and delta indexes. */
public final class SqlObjects {
  private final Store store;
  private final Documents documents;
  private final Locks locks;

  /**
   * A materialized view.
   *
   * @param stem how the names of its copies of remote tables start
   * @param task the task that refreshes it, unless that was removed
   */
  public record View(
      String name, String database, String select, String stem, @Nullable Long task) {}

  /** A name for a table's change log. */
  public record Index(String database, String name, String table) {}

  public SqlObjects(Store store, Documents documents, Locks locks) {
    this.store = store;
    this.documents = documents;
    this.locks = locks;
  }

  public List<View> views() {
    return store.list(
        "SELECT * FROM views ORDER BY name",
        (row, n) ->
            new View(
                row.getString("name"),
                row.getString("database_name"),
                row.getString("select_text"),
                row.getString("stem"),
                Store.nullableLong(row, "task")));
  }

  /** Stores a view together with its task, whose name it shares. */
  public void addView(
      String database, String select, String stem, Documents.Edit task, String author) {
    store.atomically(
        () -> {
          long id = documents.save(Document.Kind.REQUEST, null, task, author).id();
          String sql = "INSERT INTO views VALUES (?, ?, ?, ?, ?)";
          store.update(sql, task.name(), database, select, stem, id);
        });
  }

  /** Does work on a view while no run of its task, and no other such work, is under way. */
  @SuppressWarnings("try") // The lock is only held.
  public <T> T withViewLocked(String view, Supplier<T> work) {
    try (Locks.Held turn = locks.awaitTask(view, new Progress())) {
      return work.get();
    }
  }

  public void remove(View view) {
    store.update("DELETE FROM views WHERE name = ?", view.name());
  }

  public List<Index> indexes() {
    return store.list(
        "SELECT database_name, name, table_name FROM delta_indexes ORDER BY 1, 2, 3",
        (row, n) -> new Index(row.getString(1), row.getString(2), row.getString(3)));
  }

  public void add(Index index) {
    String sql = "INSERT INTO delta_indexes VALUES (?, ?, ?) ON CONFLICT DO NOTHING";
    store.update(sql, index.database(), index.name(), index.table());
  }

  public void remove(Index index) {
    String sql =
        "DELETE FROM delta_indexes WHERE database_name = ? AND name = ? AND table_name = ?";
    store.update(sql, index.database(), index.name(), index.table());
  }
}
