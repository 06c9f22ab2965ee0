package rds.request.tables;

import java.io.IOException;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import rds.Failure;
import rds.database.Database;
import rds.database.Session;
import rds.request.context.RunContext;
import rds.request.context.StepIds;

/**
 * Remembers, beside the columns, which tables of a database have been copied from one source, and
 * which patterns have held something of that source back.
 */
public final class CopiedTables {
  private final RunContext context;
  private final CopiedColumns memory;
  private final long id;
  private final Set<Long> known;
  private final Set<Long> added = new HashSet<>();

  /** Ends the session's transaction. */
  public CopiedTables(RunContext context, Session session, String source) {
    this.context = context;
    this.id = StepIds.tables(source);
    String target = Long.toHexString(StepIds.tables(session.dialect().location()));
    this.memory = new CopiedColumns(context.scratch().resolve("copied-tables").resolve(target));
    this.known = read(session);
  }

  public boolean isEmpty() {
    return known.isEmpty();
  }

  public boolean has(String table) {
    return known.contains(table(table));
  }

  public void add(String table) {
    added.add(table(table));
  }

  public boolean hasExclusion(String pattern) {
    return known.contains(exclusion(pattern));
  }

  public void addExclusion(String pattern) {
    added.add(exclusion(pattern));
  }

  /** Called after the commit, so nothing here may fail the run. */
  public void remember(Database database) {
    if (known.containsAll(added)) {
      return;
    }
    try {
      // Another step may have the same source.
      try (Session session = database.session()) {
        added.addAll(read(session));
      }
      memory.write(database, context.lock(), Map.of(id, added));
    } catch (IOException | Failure e) {
      context.warn("A table that the source no longer sends may go unnoticed: " + e.getMessage());
    }
  }

  private Set<Long> read(Session session) {
    try {
      return memory.read(session, Set.of(id)).getOrDefault(id, Set.of());
    } catch (IOException e) {
      throw Failure.failed("Cannot read which tables have been copied: " + e.getMessage(), e);
    } finally {
      session.rollback();
    }
  }

  private static long table(String name) {
    return StepIds.table(name.toLowerCase(Locale.ROOT));
  }

  private static long exclusion(String pattern) {
    return table("\n" + pattern);
  }
}
