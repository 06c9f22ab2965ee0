package rds.request;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import rds.Names;
import rds.database.Ddl;
import rds.database.Session;
import rds.database.Table;
import rds.database.TableColumn;
import rds.merge.Mapping;
import rds.merge.Target;
import rds.source.Tables;
import rds.task.Pull;
import rds.value.Column;

/** Finds a step's table and, if the task says so, creates or widens it. */
final class Schema {
  private final Session session;
  private final RunOptions.Mode mode;
  private final Consumer<String> warnings;

  Schema(Session session, RunOptions.Mode mode, Consumer<String> warnings) {
    this.session = session;
    this.mode = mode;
    this.warnings = warnings;
  }

  /**
   * The table, if it is there and {@code CreateTable} has nothing to add, here or to a table looked
   * in.
   */
  Optional<Table> ready(Pull step, Mapping mapping) {
    return existing(step, mapping)
        .filter(found -> missing(step, mapping, found).isEmpty())
        .filter(
            found -> step.lookups().allMatch(lookup -> session.table(lookup.table()).isPresent()));
  }

  /** The step's table, which may be missing only if the step can create it. */
  Optional<Table> existing(Pull step, Mapping mapping) {
    return step.createTable()
        ? session.table(mapping.tableName())
        : Optional.of(require(step, mapping));
  }

  boolean widens(Pull step, Mapping mapping) {
    return session
        .table(mapping.tableName())
        .filter(table -> !missing(step, mapping, table).isEmpty())
        .isPresent();
  }

  Target prepare(Pull step, Mapping mapping) {
    boolean lasting = mode != RunOptions.Mode.APPLY && session.dialect().ddlCommits();
    if (step.createTable()
        && mode != RunOptions.Mode.VERIFY
        && session.table(mapping.tableName()).isEmpty()) {
      new Ddl(session).createTable(mapping.tableName(), mapping.wantedColumns(), step.key().size());
      if (lasting) {
        session.onClose("DROP TABLE " + require(step, mapping).sql());
      }
    }
    Set<String> pending = new HashSet<>();
    for (Column column : missing(step, mapping, require(step, mapping))) {
      if (step.key().stream().anyMatch(column.name()::equalsIgnoreCase)) {
        throw step.place()
            .wrong(
                "The table %s has no column \"%s\" for <Key>. Add it, and fill it."
                    .formatted(mapping.tableName(), column.name()));
      }
      if (lasting || mode == RunOptions.Mode.VERIFY) {
        pending.add(column.name());
        warnings.accept(
            "A run would add the column %s to %s. It is left out here."
                .formatted(column.name(), mapping.tableName()));
      } else {
        new Ddl(session).addColumn(require(step, mapping), column);
      }
    }
    Table table = require(step, mapping);
    session.dialect().checkTransactional(session, table);
    checkExclusions(step, mapping, table);
    return mapping.target(session, table, pending);
  }

  /** A misspelt name would let in the very column that was to stay out. */
  private void checkExclusions(Pull step, Mapping mapping, Table table) {
    for (String pattern : step.exclude()) {
      List<String> names =
          Stream.concat(table.columns().stream().map(TableColumn::name), mapping.sent().stream())
              .toList();
      if (names.stream().noneMatch(name -> Pull.matches(pattern, name))) {
        warnings.accept(
            "%s: <Exclude> names \"%s\", but neither side has such a column.%s"
                .formatted(step.place(), pattern, Names.hint(pattern, names)));
      }
    }
  }

  private Table require(Pull step, Mapping mapping) {
    String cure =
        step.createTable()
            ? " Run the task first."
            : " <CreateTable>true</CreateTable> would create it.";
    return session
        .table(mapping.tableName())
        .orElseThrow(() -> step.place().wrong(Tables.missing(session, mapping.tableName()) + cure));
  }

  private static List<Column> missing(Pull step, Mapping mapping, Table table) {
    return step.createTable()
        ? mapping.wantedColumns().stream()
            .filter(column -> table.column(column.name()).isEmpty())
            .toList()
        : List.of();
  }
}
