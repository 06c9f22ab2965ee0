package rds.engine.mysql;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import rds.database.Catalog;
import rds.database.Session;
import rds.database.schema.ForeignKey;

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
    return session.catalog().foreignKeys(new Catalog.Name(null, child), true).stream()
        .filter(ForeignKey::cascades)
        .sorted(Comparator.comparing(ForeignKey::name))
        .map(
            key ->
                new MySqlCascade(
                    child,
                    key.parent().table(),
                    key.parent().sql().equals(session.quote(key.parent().table())),
                    key.onDelete() != ForeignKey.Action.REFUSE,
                    key.onUpdate() != ForeignKey.Action.REFUSE,
                    key.child().columns().stream().map(session::quote).toList(),
                    key.parent().columns().stream().map(session::quote).toList()))
        .toList();
  }
}
