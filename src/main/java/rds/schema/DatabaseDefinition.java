package rds.schema;

import java.util.List;

/**
 * A database's tables. Any of its texts may come from another site, so none is ever put into a
 * statement unless it is quoted, or is found in a grammar.
 *
 * @param engine whose types, collations and functions these are; empty if it is not known
 * @param types each after those that it uses
 * @param extensions the engine's optional modules that are installed
 */
public record DatabaseDefinition(
    String engine,
    List<TableDefinition> tables,
    List<UserType> types,
    List<FreeSequence> sequences,
    List<String> extensions,
    List<Omission> leftOut) {

  /**
   * Something that the database has, and its definition lacks.
   *
   * @param owner its own name, or that of the table to which it belongs
   * @param what such as "the view totals"
   */
  public record Omission(ObjectName owner, String what) {}
}
