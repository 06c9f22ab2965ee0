package rds.generator.branches;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.springframework.dao.DataAccessException;

/**
 * Edits one site's rows. Each value that it writes is new, and each write names the values that it
 * replaces, so the {@link EditOracle} knows just what was replaced on purpose.
 */
record Application(String name, SiteDatabase site, Schema schema, EditOracle oracle) {
  /** A row, with its parent's label if it has one. */
  record Seen(String table, String label, String a, String b, String parent, int edited) {}

  List<Seen> rows() {
    String query =
        ("SELECT '%s', label, a, b, NULL, edited FROM %1$s UNION ALL"
                + " SELECT '%s', c.label, c.a, c.b, p.label, c.edited FROM %2$s c"
                + " LEFT JOIN %1$s p ON p.%s = c.parent ORDER BY 2, 3")
            .formatted(schema.parents(), schema.children(), schema.id());
    return site.jdbc.query(
        query,
        (r, n) ->
            new Seen(
                r.getString(1),
                r.getString(2),
                r.getString(3),
                r.getString(4),
                r.getString(5),
                r.getInt(6)));
  }

  /**
   * @param deletes false while RDS is at work here, since a cascade could then take a row unseen
   */
  void edit(Random random, boolean deletes) {
    List<Seen> rows = rows();
    List<Seen> parents = rows.stream().filter(row -> row.parent() == null).toList();
    int kind = parents.isEmpty() ? 0 : random.nextInt(deletes ? 12 : 10);
    try {
      if (kind == 0) {
        insert(null);
      } else if (kind <= 2) {
        insert(pick(parents, random));
      } else if (kind <= 8) {
        update(pick(rows, random), random.nextBoolean());
      } else if (kind == 9) {
        move(pick(rows, random), pick(parents, random));
      } else {
        Seen row = pick(rows, random);
        List<Seen> doomed = new ArrayList<>(rows);
        doomed.removeIf(child -> !row.label().equals(child.parent()));
        doomed.add(row);
        doomed.forEach(this::delete);
      }
    } catch (DataAccessException e) {
      oracle.say(name + " gives up an edit: " + e.getMostSpecificCause().getMessage());
    }
  }

  void insert(Seen parent) {
    String label = oracle.next("r");
    String a = oracle.next("v");
    String b = oracle.next("v");
    String values = "'%s', '%s', '%s', %d".formatted(label, a, b, oracle.time());
    String sql =
        parent == null
            ? "INSERT INTO %s (label, a, b, edited) VALUES (%s)".formatted(schema.parents(), values)
            : "INSERT INTO %s (label, a, b, edited, parent) SELECT %s, %s"
                .formatted(schema.children(), values, idOf(parent));
    if (run(sql)) {
      oracle.wrote(name, a, null);
      oracle.wrote(name, b, null);
    }
  }

  private void update(Seen row, boolean first) {
    String value = oracle.next("v");
    String old = first ? row.a() : row.b();
    if (run(
        "UPDATE %s SET %s = '%s', edited = %d WHERE label = '%s' AND %2$s = '%s'"
            .formatted(row.table(), first ? "a" : "b", value, oracle.time(), row.label(), old))) {
      oracle.wrote(name, value, old);
    }
  }

  private void move(Seen row, Seen parent) {
    run(
        "UPDATE %s SET parent = (SELECT %s), edited = %d WHERE label = '%s'"
            .formatted(schema.children(), idOf(parent), oracle.time(), row.label()));
  }

  /**
   * A branch that keeps a deleted row has its label twice, once another has brought the row back.
   */
  private void delete(Seen row) {
    if (run(
        "DELETE FROM %s WHERE label = '%s' AND a = '%s' AND b = '%s'"
            .formatted(row.table(), row.label(), row.a(), row.b()))) {
      oracle.deleted(name, row);
    }
  }

  private String idOf(Seen parent) {
    return "%s FROM %s WHERE label = '%s' LIMIT 1"
        .formatted(schema.id(), schema.parents(), parent.label());
  }

  private boolean run(String sql) {
    boolean done = site.jdbc.update(sql) > 0;
    if (done) {
      oracle.say(name + ": " + sql);
    }
    return done;
  }

  private static Seen pick(List<Seen> rows, Random random) {
    return rows.get(random.nextInt(rows.size()));
  }
}
