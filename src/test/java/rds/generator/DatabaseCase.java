package rds.generator;

import static java.util.stream.Collectors.joining;
import static rds.generator.Feature.ADD_COLUMN;
import static rds.generator.Feature.ADD_INDEX;
import static rds.generator.Feature.ADD_TABLE;
import static rds.generator.Feature.DRY_RUN;
import static rds.generator.Feature.FROM;
import static rds.generator.Feature.LOCAL_EDITS;
import static rds.generator.Feature.REPLAY;
import static rds.generator.Feature.TRACK;
import static rds.generator.Feature.UNDO;

import java.sql.Connection;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import rds.testing.Engine;

/** Plays and judges a case in which one {@code SyncDatabase} copies a source that keeps growing. */
final class DatabaseCase {
  private final String name;
  private final Dice dice;
  private final SitePair sites;
  private final LiveDatabase source;
  private final LiveDatabase copy;
  private final CaseStatistics statistics;
  private final boolean local;
  private final boolean tracks;
  private final List<SourceTable> tables = new ArrayList<>();

  /** What each value has been masked as so far, and the other way round. */
  private final Map<String, String> substitutes = new HashMap<>();

  private final Map<String, String> originals = new HashMap<>();

  DatabaseCase(
      String name, Engine from, Engine to, Dice dice, SitePair sites, CaseStatistics statistics) {
    this.name = name;
    this.dice = dice;
    this.sites = sites;
    this.statistics = statistics;
    source = sites.sources.get(from);
    copy = sites.copies.get(to);
    local = dice.use(FROM);
    tracks = !local && dice.use(TRACK);
  }

  void play(Transcript transcript) {
    sites.reset(transcript);
    source.reset(transcript);
    copy.reset(transcript);
    IntStream.range(0, dice.between(1, 4)).forEach(i -> addTable());
    for (int left = dice.between(2, 4); left > 0; left--) {
      if (tracks && dice.chance(70)) {
        sites.trackAll(source.engine);
      }
      sync();
      editCopy();
      migrate();
      IntStream.range(0, dice.between(1, 4 * tables.size()))
          .forEach(i -> dice.pick(tables).write());
    }
  }

  private void addTable() {
    tables.add(new SourceTable("t" + tables.size(), tables, dice, source));
  }

  private void migrate() {
    if (dice.use(ADD_TABLE, 50)) {
      addTable();
    }
    if (dice.use(ADD_COLUMN, 70)) {
      dice.pick(tables).addColumn();
    }
    if (dice.use(ADD_INDEX, 50)) {
      dice.pick(tables).addIndex();
    }
  }

  /** A copy that follows changes learns of its own edits only when it next compares. */
  private void editCopy() {
    if (!tracks && dice.use(LOCAL_EDITS, 50)) {
      SourceTable table = dice.pick(tables);
      String some = "%s WHERE n %% 7 = %d".formatted(table.name, dice.between(0, 6));
      String again = "INSERT INTO %s SELECT * FROM %s".formatted(table.name, some);
      copy.write(!table.keyed && dice.chance(60) ? again : "DELETE FROM " + some);
    }
  }

  private void sync() {
    Map<String, List<String>> before = bags(copy.state());
    if (dice.use(DRY_RUN, 50)) {
      requireOk(run(true), "a dry run");
      requireSame(before, "after a dry run");
    }
    RunResult result = run(false);
    requireOk(result, "a run");
    statistics.count("whole database: " + (result.changed() > 0 ? "changed" : "unchanged"));
    DatabaseState copied = copy.state();
    tables.forEach(table -> check(table, copied.tables().getOrDefault(table.name, List.of())));
    if (dice.chance(60) && run(false).changed() > 0) {
      throw new Violation("a second run wrote rows", "");
    }
    requireSame(bags(copied), "after a second run");
    if (!result.journalled().isEmpty() && dice.use(UNDO, 60)) {
      long run = result.journalled().get(0);
      requireOk(sites.undo(run), "an undo");
      requireSame(before, "after an undo");
      requireOk(run(false), "the run after an undo");
      requireSame(bags(copied), "after an undo and another run");
    } else if (!result.journalled().isEmpty() && dice.use(REPLAY, 60)) {
      requireOk(sites.replay(result.journalled().get(0)), "a replay");
      requireSame(bags(copied), "after a needless replay");
    }
  }

  private RunResult run(boolean dryRun) {
    String choices =
        tables.stream()
                .flatMap(table -> table.excluded.stream().map(column -> table.name + "." + column))
                .map("<Exclude>%s</Exclude>"::formatted)
                .collect(joining())
            + tables.stream().map(SourceTable::element).collect(joining());
    String from = "<From>%s</From>%s".formatted(SitePair.sourceAtBranch(source.engine), choices);
    if (!local) {
      sites.serve(name, source.engine.name(), step(choices + (tracks ? "<Track>*</Track>" : "")));
      from = "<URL>%s:?task=%s</URL>".formatted(SitePair.REMOTE, name);
    }
    String rules =
        "<CreateTable>true</CreateTable><DeleteMissing>true</DeleteMissing><MaxDelete>100%</MaxDelete>";
    return sites.run(name, copy.engine.name(), step(from + rules), dryRun);
  }

  private static String step(String inside) {
    return "<SyncDatabase>" + inside + "</SyncDatabase>";
  }

  private void check(SourceTable table, List<Map<String, String>> copied) {
    Map<String, Map<String, String>> byNumber = new HashMap<>();
    copied.forEach(row -> byNumber.put(row.get("n"), row));
    List<Map<String, String>> expected = source.rows(table.name);
    for (Map<String, String> row : expected) {
      row.keySet().removeIf(it -> table.excluded.contains(it) || "Null".equals(table.mask(it)));
      Map<String, String> twin = byNumber.getOrDefault(row.get("n"), Map.of());
      row.replaceAll(
          (column, value) ->
              table.mask(column) == null || !twin.containsKey(column)
                  ? value
                  : substitute(table, column, value, twin.get(column)));
    }
    requireSame(Map.of(table.name, bag(expected)), Map.of(table.name, bag(copied)), "after a run");
    Set<String> wanted = new HashSet<>(table.indexed);
    wanted.removeIf(it -> table.excluded.contains(it) || "Null".equals(table.mask(it)));
    if (!indexedColumns(table).containsAll(wanted)) {
      throw new Violation("an index is missing", table.name + wanted);
    }
  }

  /** The substitute that this value must have: always the same, and no other value's. */
  private String substitute(SourceTable table, String column, String value, String found) {
    String domain = table.mask(column) + " " + table.columns.get(column).wider() + " ";
    String expected = substitutes.computeIfAbsent(domain + value, any -> found);
    if (expected.equals(value) && !value.isEmpty()) {
      throw new Violation("a masked value was copied", table.name + "." + column + ": " + value);
    } else if (!originals.computeIfAbsent(domain + expected, any -> value).equals(value)) {
      throw new Violation("two values have one mask", table.name + "." + column + ": " + value);
    }
    return expected;
  }

  private Set<String> indexedColumns(SourceTable table) {
    return copy.jdbc.execute(
        (Connection connection) -> {
          Set<String> columns = new HashSet<>();
          try (ResultSet parts =
              connection
                  .getMetaData()
                  .getIndexInfo(connection.getCatalog(), null, table.name, false, true)) {
            while (parts.next()) {
              columns.add(parts.getString("COLUMN_NAME"));
            }
          }
          return columns;
        });
  }

  private static void requireOk(RunResult result, String what) {
    if (result.exit() != 0) {
      throw new Violation(what + " was not ok: " + Violation.gist(result.error()), result);
    }
  }

  private void requireSame(Map<String, List<String>> expected, String when) {
    requireSame(expected, bags(copy.state()), when);
  }

  private static void requireSame(
      Map<String, List<String>> expected, Map<String, List<String>> actual, String when) {
    if (!expected.equals(actual)) {
      throw new Violation(
          when + ", the whole database's rows differ",
          "missing: %s\nextra: %s".formatted(surplus(expected, actual), surplus(actual, expected)));
    }
  }

  private static List<String> surplus(Map<String, List<String>> a, Map<String, List<String>> b) {
    List<String> left = new ArrayList<>();
    a.forEach((table, rows) -> rows.forEach(row -> left.add(table + row)));
    b.forEach((table, rows) -> rows.forEach(row -> left.remove(table + row)));
    return left.stream().limit(8).toList();
  }

  /** An undo leaves the tables that a run created, so empty ones do not count. */
  private static Map<String, List<String>> bags(DatabaseState state) {
    Map<String, List<String>> bags = new TreeMap<>();
    state.tables().forEach((table, rows) -> bags.put(table, bag(rows)));
    bags.values().removeIf(List::isEmpty);
    return bags;
  }

  private static List<String> bag(List<Map<String, String>> rows) {
    return rows.stream().map(Map::toString).sorted().toList();
  }
}
