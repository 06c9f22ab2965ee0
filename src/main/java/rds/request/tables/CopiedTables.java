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
 * Remembers, beside the columns, which tables of a database have been copied from one source, how
 * it defined them, and which patterns have held something of it back.
 */
public final class CopiedTables {
  private final RunContext context;
  private final CopiedColumns memory;
  private final long id;
  private final long definitionsId;
  private final Set<Long> known;
  private Set<Long> definitions;
  private final Set<Long> added = new HashSet<>();

  /** Ends the session's transaction. */
  public CopiedTables(RunContext context, Session session, String source) {
    this.context = context;
    this.id = StepIds.tables(source);
    String target = Long.toHexString(StepIds.tables(session.dialect().location()));
    this.memory = new CopiedColumns(context.scratch().resolve("copied-tables").resolve(target));
    this.definitionsId = StepIds.tables(source + "\ndefinitions");
    Map<Long, Set<Long>> remembered = read(session);
    this.known = new HashSet<>(remembered.getOrDefault(id, Set.of()));
    this.definitions = remembered.getOrDefault(definitionsId, Set.of());
  }

  /** The source's definitions, as the target last followed them. */
  public Set<Long> definitions() {
    return definitions;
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
  public void remember(Database database, Set<Long> followed) {
    if (known.containsAll(added) && definitions.equals(followed)) {
      return;
    }
    try {
      // Another step may have the same source.
      Set<Long> merged = new HashSet<>();
      try (Session session = database.session()) {
        Map<Long, Set<Long>> now = read(session);
        added.addAll(now.getOrDefault(id, Set.of()));
        merged.addAll(now.getOrDefault(definitionsId, Set.of()));
      }
      merged.removeIf(it -> definitions.contains(it) && !followed.contains(it));
      followed.stream().filter(it -> !definitions.contains(it)).forEach(merged::add);
      memory.write(database, context.lock(), Map.of(id, added, definitionsId, merged));
      known.addAll(added);
      definitions = followed;
    } catch (IOException | Failure e) {
      context.warn("A table that the source no longer sends may go unnoticed: " + e.getMessage());
    }
  }

  private Map<Long, Set<Long>> read(Session session) {
    try {
      return memory.read(session, Set.of(id, definitionsId));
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
