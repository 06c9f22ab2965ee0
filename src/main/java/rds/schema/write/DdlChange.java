package rds.schema.write;

import java.util.List;

/**
 * Something to add to a database.
 *
 * @param what such as "the index by_name of people"
 * @param attempts the statements that make it, and then those that make less and less of it
 * @param required whether the rows cannot be stored without it
 */
record DdlChange(String what, List<List<String>> attempts, boolean required) {
  static DdlChange optional(String what, String statement) {
    return new DdlChange(what, List.of(List.of(statement)), false);
  }
}
