package rds.schema.write;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import rds.schema.ObjectName;

/** The changes that a target needs, by the time at which each is made. */
final class SchemaPlan {
  /** A column's new type. The names are the target's. */
  record TypeChange(String table, String column, String type) {}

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

  void alters(TablePair table, String column) {
    altered.computeIfAbsent(table.source().name(), any -> new ArrayList<>()).add(column);
  }
}
