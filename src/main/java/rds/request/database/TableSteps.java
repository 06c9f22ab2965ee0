package rds.request.database;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import rds.Names;
import rds.database.Session;
import rds.request.context.RunContext;
import rds.schema.DatabaseDefinition;
import rds.schema.Narrowing;
import rds.schema.Narrowing.Sending;
import rds.schema.ObjectName;
import rds.schema.TableDefinition;
import rds.source.SentSchema;
import rds.source.TableFilter;
import rds.task.Field;
import rds.task.PullDatabase;
import rds.task.PullStep;

/** Chooses among the tables that a source sends, and makes the step for each. */
final class TableSteps {
  private final PullDatabase step;
  private final DescribedSource source;
  private final TableFilter filter;
  private final Map<ObjectName, String> aliases;
  private final Map<ObjectName, TableDefinition> sent = new HashMap<>();
  private final Map<ObjectName, PullStep> overrides = new HashMap<>();

  TableSteps(RunContext context, Session session, PullDatabase step, DescribedSource source) {
    DatabaseDefinition definition = source.schema().definition();
    this.step = step;
    this.source = source;
    this.filter = new TableFilter(step.patterns(), definition, session);
    this.aliases = SentSchema.aliases(definition);
    definition.tables().forEach(table -> sent.put(table.name(), table));
    for (PullStep override : step.tables()) {
      Names.find(override.name(), sent.keySet(), ObjectName::written)
          .ifPresentOrElse(
              name -> overrides.put(name, override),
              () -> context.warn(unknown(override, "Name", "Table", override.name())));
    }
    // A database has applied the patterns already, to all of its tables.
    if (source.local().isEmpty()) {
      filter
          .unknownInclusions()
          .forEach(it -> context.warn(unknown(step.rules(), "Include", "Include", it)));
      filter.unknownExclusions().stream()
          .filter(it -> source.copied().isEmpty())
          .forEach(it -> context.warn(unknown(step.rules(), "Exclude", "Exclude", it)));
    }
  }

  /** Whether the patterns leave a table in, which may be one that the source does not send. */
  boolean covers(String table) {
    return filter.covers(table);
  }

  /** The tables and columns that the target is to have as the source has them. */
  DatabaseDefinition wanted() {
    DatabaseDefinition all = source.schema().definition();
    return Narrowing.of(
        all,
        name -> !source.local().isEmpty() || filter.covers(name),
        (table, column) ->
            filter.covers(table, column) && !isRenamed(table.name(), column)
                ? Sending.VALUE
                : Sending.NOTHING);
  }

  /** The local columns that a table's own fields fill. */
  List<String> namedColumns(TableDefinition table) {
    return rules(table.name()).fields().stream().map(Field::name).toList();
  }

  /**
   * The step for one of the {@link #wanted} tables.
   *
   * @param unready columns to leave out, which the target does not have as they are needed
   * @param altered whether the run creates or alters the table before it is filled
   */
  PullStep step(TableDefinition table, String name, Collection<String> unready, boolean altered) {
    PullStep rules = rules(table.name());
    String alias = requireNonNull(aliases.get(table.name()));
    List<String> exclude = new ArrayList<>(requireNonNull(sent.get(table.name())).columnNames());
    exclude.removeAll(table.columnNames());
    exclude.removeAll(namedColumns(table));
    exclude.addAll(filter.excludedColumns(table.name()));
    exclude.addAll(unready);
    PullStep made =
        rules.forTable(
            PullStep.Feed.of(source.url(), alias, source.local().get(alias), true),
            name,
            rules.key().isEmpty()
                ? source.schema().keys().getOrDefault(alias, table.key())
                : rules.key(),
            fields(table, rules),
            exclude,
            altered);
    Optional<String> excludedKey =
        made.key().stream().filter(it -> made.excludes(it) && !unready.contains(it)).findFirst();
    if (excludedKey.isPresent()) {
      throw rules
          .place()
          .wrong(
              (rules.place().isCommand()
                      ? "%s.%s is in --exclude, but is in the table's key. Keep it, or exclude the whole table."
                      : "%s.%s is excluded, but is in the table's <Key>. Keep it, or give the <Table> another <Key>.")
                  .formatted(table.name(), excludedKey.get()));
    }
    return made;
  }

  /** A table's own fields stand beside its other columns. */
  private static List<Field> fields(TableDefinition table, PullStep rules) {
    List<Field> fields = new ArrayList<>(rules.fields());
    if (!fields.isEmpty()) {
      table.columnNames().stream()
          .filter(column -> rules.field(column).isEmpty())
          .forEach(column -> fields.add(Field.named(column, rules.place())));
    }
    return fields;
  }

  private boolean isRenamed(ObjectName table, String column) {
    PullStep rules = rules(table);
    return rules.field(column).isEmpty()
        && rules.fields().stream().anyMatch(field -> field.alias().equalsIgnoreCase(column));
  }

  private PullStep rules(ObjectName table) {
    return overrides.getOrDefault(table, step.rules());
  }

  private String unknown(PullStep at, String child, String element, String name) {
    return "%s: <%s> names \"%s\", which the source does not send.%s"
        .formatted(at.place().of(child), element, name, filter.hint(name));
  }
}
