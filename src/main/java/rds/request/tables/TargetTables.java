package rds.request.tables;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import rds.Names;
import rds.database.Ddl;
import rds.database.Session;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.merge.plan.Mapping;
import rds.merge.plan.MergeTarget;
import rds.request.context.RunContext;
import rds.schema.write.TableCreator;
import rds.source.TableLookup;
import rds.task.Field;
import rds.task.PullStep;
import rds.value.Column;

/** Finds a step's table and, if the task says so, creates or widens it. */
public record TargetTables(RunContext context, Session session) {

  /**
   * The table, if it is there and {@code CreateTable} has nothing to add, here or to a table looked
   * in.
   */
  public Optional<Table> ready(PullStep step, Mapping mapping) {
    return existing(step, mapping)
        .filter(found -> !needsAltering(step, mapping, found))
        .filter(
            found -> step.lookups().allMatch(lookup -> session.table(lookup.table()).isPresent()));
  }

  /** The step's table, which may be missing only if the step can create it. */
  public Optional<Table> existing(PullStep step, Mapping mapping) {
    // A wait for the table's lock may fail the run, whose message then names the table.
    context.progress().begin("Preparing " + mapping.tableName());
    return step.createTable()
        ? session.table(mapping.tableName())
        : Optional.of(require(step, mapping));
  }

  public boolean widens(PullStep step, Mapping mapping) {
    return step.createTable()
        && !step.feed().wholeDatabase()
        && existing(step, mapping).filter(table -> needsAltering(step, mapping, table)).isPresent();
  }

  public MergeTarget prepare(PullStep step, Mapping mapping) {
    boolean lasting = !context.commits() && session.dialect().ddlCommits();
    if (existing(step, mapping).isEmpty() && !context.verifies()) {
      new TableCreator(session)
          .create(mapping.tableName(), mapping.wantedColumns(), step.key().size());
      if (lasting) {
        session.onClose("DROP TABLE " + require(step, mapping).sql());
      }
    }
    Set<String> pending = new HashSet<>();
    for (Column column : missing(step, mapping, require(step, mapping))) {
      if (isKey(step, column.name())) {
        throw step.place()
            .wrong(
                "The table %s has no column \"%s\" for <Key>. Add it, and fill it."
                    .formatted(mapping.tableName(), column.name()));
      }
      if (lasting || context.verifies()) {
        pending.add(column.name());
        context.warn(
            "A run would add the column %s to %s. It is left out here."
                .formatted(column.name(), mapping.tableName()));
      } else {
        new TableCreator(session).addColumn(require(step, mapping), column);
      }
    }
    Map<Column, String> narrow = narrow(step, mapping, require(step, mapping));
    narrow.forEach(
        (column, type) -> {
          String name = mapping.tableName() + "." + column.name();
          if (!lasting && !context.verifies()) {
            widen(require(step, mapping), column, type);
          } else if (context.verifies() || isKey(step, column.name())) {
            context.warn("A run would widen %s to %s.".formatted(name, type));
          } else {
            pending.add(column.name());
            context.warn("A run would widen %s to %s. It is left out here.".formatted(name, type));
          }
        });
    Table table = require(step, mapping);
    session.dialect().checkTransactional(table);
    if (!step.feed().wholeDatabase()) {
      checkExclusions(step, mapping, table);
    }
    MergeTarget target = mapping.target(session, table, pending);
    // A value that does not fit yet is one more difference.
    return context.verifies() && needsAltering(step, mapping, table) ? target.skipping() : target;
  }

  private void widen(Table table, Column column, String type) {
    new Ddl(session)
        .widen(table, table.column(column.name()).orElseThrow(), type)
        .ifPresent(
            refusal ->
                context.warn(
                    "%s.%s is narrower than at the source, and could not be widened to %s (%s). Until it is, or <CreateTable> is removed, every run fetches all rows."
                        .formatted(table.name(), column.name(), type, refusal)));
  }

  /** A misspelt name would let in the very column that was to stay out. */
  private void checkExclusions(PullStep step, Mapping mapping, Table table) {
    for (String pattern : step.exclude()) {
      List<String> names =
          Stream.concat(table.columns().stream().map(TableColumn::name), mapping.sent().stream())
              .toList();
      if (names.stream().noneMatch(name -> PullStep.matches(pattern, name))) {
        context.warn(
            "%s: <Exclude> names \"%s\", but neither side has such a column.%s"
                .formatted(step.place(), pattern, Names.hint(pattern, names)));
      }
    }
  }

  private Table require(PullStep step, Mapping mapping) {
    String cure =
        step.createTable()
            ? " Run the task first."
            : " <CreateTable>true</CreateTable> would create it.";
    return session
        .table(mapping.tableName())
        .orElseThrow(
            () -> step.place().wrong(TableLookup.missing(session, mapping.tableName()) + cure));
  }

  private boolean needsAltering(PullStep step, Mapping mapping, Table table) {
    // A whole database's schema is planned as one, and only the tables that change get CreateTable.
    return (step.feed().wholeDatabase() && step.createTable())
        || !missing(step, mapping, table).isEmpty()
        || !narrow(step, mapping, table).isEmpty();
  }

  /** The columns that {@code CreateTable} must widen, each with the type that it needs. */
  private Map<Column, String> narrow(PullStep step, Mapping mapping, Table table) {
    Map<Column, String> types = new LinkedHashMap<>();
    for (Column column : typedBySource(step, mapping, table)) {
      table
          .column(column.name())
          .flatMap(local -> new Ddl(session).widerType(table, local, column.type()))
          .ifPresent(type -> types.put(column, type));
    }
    return types;
  }

  /** A foreign feed declares no types, and a looked-up or formatted value has another. */
  private static List<Column> typedBySource(PullStep step, Mapping mapping, Table table) {
    if (!step.createTable() || step.feed().wholeDatabase() || mapping.sent().isEmpty()) {
      return List.of();
    }
    List<String> others =
        step.fields().isEmpty()
            ? table.primaryKey().stream().filter(name -> !isKey(step, name)).toList()
            : step.fields().stream()
                .filter(field -> field.lookup() != null || field.format() != null)
                .map(Field::name)
                .toList();
    return mapping.wantedColumns().stream()
        .filter(column -> others.stream().noneMatch(column.name()::equalsIgnoreCase))
        .toList();
  }

  private static boolean isKey(PullStep step, String column) {
    return step.key().stream().anyMatch(column::equalsIgnoreCase);
  }

  private static List<Column> missing(PullStep step, Mapping mapping, Table table) {
    return step.createTable()
        ? mapping.wantedColumns().stream()
            .filter(column -> table.column(column.name()).isEmpty())
            .toList()
        : List.of();
  }
}
