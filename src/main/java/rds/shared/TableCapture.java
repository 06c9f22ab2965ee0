package rds.shared;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.IntStream;
import rds.database.Session;
import rds.merge.outcome.Outcome;

/**
 * Finds what happens to one table within a transaction, whatever does it: a merge, a statement or a
 * cascade. Temporary triggers note each row as it was when first touched.
 */
final class TableCapture {
  private static final List<String> EVENTS = List.of("INSERT", "UPDATE", "DELETE");

  final SharedTable table;
  private final Session session;
  private final String notes;

  /** An empty table needs no triggers: all that it comes to hold is new. */
  private final boolean wasEmpty;

  TableCapture(Session session, SharedTable table, int number) {
    this.session = session;
    this.table = table;
    this.notes = "rds_shared_notes_" + number;
    this.wasEmpty = !session.hasRows(table.sql(), 1);
    if (wasEmpty) {
      return;
    }
    // Columns with no type keep each value as it is.
    session.update("CREATE TEMPORARY TABLE %s (existed, %s)".formatted(notes, noted("", width())));
    String before = "INSERT INTO %s VALUES (1, %s);".formatted(notes, own("OLD.", width()));
    String after =
        "INSERT INTO %s (existed, %s) VALUES (0, %s);"
            .formatted(notes, noted("", table.keys()), own("NEW.", table.keys()));
    for (String event : EVENTS) {
      session.update(
          "CREATE TEMPORARY TRIGGER %s_%s AFTER %2$s ON %s BEGIN %s %s END"
              .formatted(
                  notes,
                  event,
                  table.sql(),
                  event.equals("INSERT") ? "" : before,
                  event.equals("DELETE") ? "" : after));
    }
  }

  /** Adds the net change to the edits, and stops watching. */
  Outcome finish(WriteSet writeSet) {
    String select = "SELECT " + own("t.", width()) + " FROM ";
    if (wasEmpty) {
      return outcome(
          0, writeSet.rows(WriteSet.Verb.ADD, table, session, select + table.sql() + " t"), 0);
    }
    Outcome outcome = outcome(0, 0, 0);
    if (session.hasRows(notes, 1)) {
      session.update(
          "DELETE FROM %s WHERE rowid NOT IN (SELECT min(rowid) FROM %1$s GROUP BY %s)"
              .formatted(notes, noted("", table.keys())));
      // SQLite takes the left side's collation: one order uses the index, the other is exact.
      String paired =
          "(%s) IS (%s) AND (%2$s) IS (%1$s)"
              .formatted(own("t.", table.keys()), noted("n.", table.keys()));
      session.update(
          "DELETE FROM %s AS n WHERE existed AND EXISTS (SELECT 1 FROM %s t WHERE %s AND (%s) IS (%s))"
              .formatted(notes, table.sql(), paired, noted("n.", width()), own("t.", width())));
      String remaining = "%s n CROSS JOIN %s t WHERE %s".formatted(notes, table.sql(), paired);
      outcome =
          outcome(
              writeSet.rows(
                  WriteSet.Verb.REMOVE,
                  table,
                  session,
                  "SELECT %s FROM %s WHERE existed".formatted(noted("", width()), notes)),
              writeSet.rows(WriteSet.Verb.ADD, table, session, select + remaining),
              session.count("SELECT count(*) FROM " + remaining + " AND n.existed"));
    }
    stop();
    return outcome;
  }

  /** For a table that has been dropped, which takes its rows along. */
  void stop() {
    EVENTS.forEach(
        event -> session.update("DROP TRIGGER IF EXISTS temp.%s_%s".formatted(notes, event)));
    session.update("DROP TABLE IF EXISTS temp." + notes);
  }

  private Outcome outcome(long removed, long added, long updated) {
    return Outcome.of(table.table().name(), added - updated, updated, removed - updated, List.of());
  }

  private int width() {
    return table.columns().size();
  }

  private String own(String prefix, int count) {
    return table.columns().stream()
        .limit(count)
        .map(column -> prefix + column.sql())
        .collect(joining(", "));
  }

  private static String noted(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(i -> prefix + "c" + i).collect(joining(", "));
  }
}
