package rds.capture;

import java.util.List;

/** What the names in a query can stand for in one session. */
public interface NameScope {
  /** The schema of tables that are named without one. */
  String schema();

  /** Those of these names, which are in lower case, under which a user has made a function. */
  default List<String> userFunctions(List<String> names) {
    return List.of();
  }
}
