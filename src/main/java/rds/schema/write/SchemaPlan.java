package rds.schema.write;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import rds.database.Session;
import rds.schema.ObjectName;

/** The changes that a target needs, by the time at which each is made. */
final class SchemaPlan {
  /** A column's new type. The names are the target's. */
  record TypeChange(String table, String column, String type) {}

  /**
   * Follows a part that the source has redefined.
   *
   * @param attempts ways to do it, of which the first that the database accepts is enough
   */
  record Revision(String what, SourceHistory.Part part, List<Consumer<Session>> attempts) {
    static Revision of(String what, SourceHistory.Part part, List<String> statements) {
      return new Revision(
          what,
          part,
          statements.stream()
              .<Consumer<Session>>map(sql -> session -> session.define(sql))
              .toList());
    }
  }

  final SourceHistory history;

  /** New labels of enums, which can be used only after a commit. */
  final List<DdlChange> labels = new ArrayList<>();

  /** Schemas, extensions and types. */
  final List<DdlChange> shared = new ArrayList<>();

  /** New tables, and the keys and partitions that their rows need. */
  final List<DdlChange> creations = new ArrayList<>();

  /** What rows need of tables that exist. */
  final List<DdlChange> alterations = new ArrayList<>();

  final List<TypeChange> widenings = new ArrayList<>();

  /** Indexes and checks, which are quicker to build from all the rows at once. */
  final List<DdlChange> indexes = new ArrayList<>();

  /** Foreign keys, which come last because they need the indexes. */
  final List<DdlChange> foreignKeys = new ArrayList<>();

  /** By the source's names, the columns that are added or widened. */
  final Map<ObjectName, List<String>> altered = new HashMap<>();

  final Set<String> leftOut = new LinkedHashSet<>();

  /** Those that lift a rule which the source's rows need not keep to any more. */
  final List<Revision> revisionsBeforeLoad = new ArrayList<>();

  final List<Revision> revisionsAfterLoad = new ArrayList<>();

  /** What the source has dropped, and the target keeps. */
  final List<String> dropped = new ArrayList<>();

  /** By the source's names of tables, the columns that the target generates by an old rule. */
  final Map<ObjectName, List<String>> miscomputed = new HashMap<>();

  SchemaPlan(SourceHistory history) {
    this.history = history;
  }

  void alters(TablePair table, String column) {
    altered.computeIfAbsent(table.source().name(), any -> new ArrayList<>()).add(column);
  }
}
