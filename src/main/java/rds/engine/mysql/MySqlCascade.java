package rds.engine.mysql;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import rds.database.Session;

/**
 * A MySQL foreign key that changes its table's rows.
 *
 * @param local whether the parent is in the same database
 * @param from the child's columns, quoted
 * @param to the parent's
 */
record MySqlCascade(
    String child,
    String parent,
    boolean local,
    boolean deletes,
    boolean updates,
    List<String> from,
    List<String> to) {
  private static final String KEYS =
      """
      SELECT r.constraint_name, r.referenced_table_name, r.unique_constraint_schema = database(),
        r.delete_rule, r.update_rule, k.column_name, k.referenced_column_name
      FROM information_schema.referential_constraints r
      JOIN information_schema.key_column_usage k ON k.constraint_name = r.constraint_name
      WHERE r.constraint_schema = database() AND k.table_schema = database()
        AND r.table_name = ? AND k.table_name = ? AND k.referenced_column_name IS NOT NULL
      ORDER BY k.ordinal_position""";

  /** Those by which a change can reach this table, from however far. */
  static List<MySqlCascade> reaching(Session session, String table) {
    List<MySqlCascade> all = new ArrayList<>();
    List<String> children = new ArrayList<>(List.of(table));
    for (int i = 0; i < children.size(); i++) {
      for (MySqlCascade cascade : of(session, children.get(i))) {
        all.add(cascade);
        if (cascade.local && !children.contains(cascade.parent)) {
          children.add(cascade.parent);
        }
      }
    }
    return all;
  }

  /** A text that is the same in every release. */
  String describe() {
    return child + from + parent + to + deletes + updates;
  }

  private static List<MySqlCascade> of(Session session, String child) {
    Map<String, MySqlCascade> byName = new TreeMap<>();
    session
        .jdbc()
        .query(
            KEYS,
            r -> {
              MySqlCascade found =
                  new MySqlCascade(
                      child,
                      r.getString(2),
                      r.getBoolean(3),
                      r.getString(4).matches("CASCADE|SET .*"),
                      r.getString(5).matches("CASCADE|SET .*"),
                      new ArrayList<>(),
                      new ArrayList<>());
              MySqlCascade cascade = byName.computeIfAbsent(r.getString(1), any -> found);
              cascade.from.add(session.quote(r.getString(6)));
              cascade.to.add(session.quote(r.getString(7)));
            },
            child,
            child);
    return byName.values().stream().filter(key -> key.deletes || key.updates).toList();
  }
}
