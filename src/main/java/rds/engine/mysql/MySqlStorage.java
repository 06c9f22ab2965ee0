package rds.engine.mysql;

import java.util.List;
import java.util.regex.Pattern;
import rds.Failure;
import rds.database.Catalog;
import rds.database.JdbcSession;

/** Refuses a table whose storage engine cannot roll back, and a view of one. */
record MySqlStorage(JdbcSession session) {
  /** The server spells each table of a view with its database. */
  private static final Pattern QUALIFIED =
      Pattern.compile("[ (]`((?:[^`]|``)+)`\\.`((?:[^`]|``)+)`(?![.`])");

  private static final String NAMED = "table_schema = ifnull(?, database()) AND table_name = ?";

  void requireTransactional(Catalog.Name name) {
    for (String engine :
        ask("SELECT ifnull(engine, '') FROM information_schema.tables WHERE " + NAMED, name)) {
      if (engine.isEmpty()) {
        tablesOf(name).forEach(this::requireTransactional);
      } else if (!engine.equals("InnoDB") && !isTransactional(engine)) {
        throw Failure.failed(
            "%s is a %s table, so a failed run could not be undone. Run ALTER TABLE %s ENGINE=InnoDB."
                .formatted(name.table(), engine, name.sql(session)));
      }
    }
  }

  private List<Catalog.Name> tablesOf(Catalog.Name view) {
    return ask("SELECT view_definition FROM information_schema.views WHERE " + NAMED, view).stream()
        .flatMap(definition -> QUALIFIED.matcher(definition).results())
        .map(
            found ->
                new Catalog.Name(
                    found.group(1).replace("``", "`"), found.group(2).replace("``", "`")))
        .distinct()
        .toList();
  }

  private boolean isTransactional(String engine) {
    return session.anyRow(
        "SELECT 1 FROM information_schema.engines WHERE engine = ? AND transactions = 'YES'",
        engine);
  }

  private List<String> ask(String query, Catalog.Name name) {
    return session.texts(query, name.schema(), name.table());
  }
}
