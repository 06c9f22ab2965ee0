package rds.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.Names;
import rds.database.Session;
import rds.schema.DatabaseDefinition;
import rds.schema.DatabaseDefinition.Omission;
import rds.schema.Narrowing;
import rds.schema.Narrowing.Sending;
import rds.schema.ObjectName;
import rds.schema.TableDefinition;
import rds.schema.read.SchemaReader;
import rds.task.Field;
import rds.task.ServeDatabase;
import rds.task.ServeStep;
import rds.task.ServeStep.AllowedWrites;
import rds.task.xml.Place;

/**
 * What a {@code SyncDatabase} sends just now: its schema, and an ordinary step for each table.
 *
 * @param filter the step's patterns, on all of the database's tables
 */
public record SentTables(SentSchema schema, List<ServeStep> steps, TableFilter filter) {
  /** Fails if the step names anything to hold back that the database lacks. */
  public static SentTables of(Session session, ServeDatabase step) {
    return of(session, step, (filter, pattern) -> false);
  }

  /** The same, but lets these unknown patterns of {@code Exclude} pass. */
  public static SentTables of(
      Session session, ServeDatabase step, BiPredicate<TableFilter, String> passes) {
    DatabaseDefinition whole = SchemaReader.of(session).read();
    TableFilter filter = new TableFilter(step.patterns(), whole, session);
    for (String pattern : step.patterns().exclude()) {
      Optional<ObjectName> table = filter.partitioned(pattern);
      if (table.isPresent()) {
        throw step.place()
            .of("Exclude")
            .wrong(
                "\"%s\" is to be excluded, but names a partition of %s, whose rows are copied as one table. Exclude all of %2$s, or none of it."
                    .formatted(pattern, table.get()));
      }
    }
    for (String pattern : filter.unknownExclusions()) {
      if (!passes.test(filter, pattern)) {
        throw step.place()
            .of("Exclude")
            .wrong(
                "\"%s\" is to be excluded, but the source has no such table or column. Nothing is sent, in case it was renamed. Correct or remove it.%s"
                    .formatted(pattern, filter.hint(pattern)));
      }
    }
    Map<ObjectName, ServeStep> overrides = overrides(step, whole);
    SchemaMasks masks = new SchemaMasks(session, whole, overrides);
    DatabaseDefinition narrowed =
        Narrowing.of(
            whole,
            filter::covers,
            (table, column) ->
                filter.covers(table, column)
                    ? masks.sending(table.name(), column)
                    : Sending.NOTHING);
    DatabaseDefinition sent =
        new DatabaseDefinition(
            narrowed.engine(),
            parentsFirst(narrowed.tables()),
            narrowed.types(),
            narrowed.sequences(),
            narrowed.extensions(),
            Stream.concat(
                    narrowed.leftOut().stream(),
                    filter.unknownInclusions().stream().map(SentTables::unknown))
                .toList());
    Map<ObjectName, String> aliases = SentSchema.aliases(sent);
    Map<String, List<String>> keys = new LinkedHashMap<>();
    List<ServeStep> steps = new ArrayList<>();
    Map<ObjectName, List<String>> ownKeys =
        whole.tables().stream().collect(toMap(TableDefinition::name, TableDefinition::key));
    for (TableDefinition table : sent.tables()) {
      ServeStep own =
          step(
              table,
              requireNonNull(aliases.get(table.name())),
              overrides.get(table.name()),
              filter.choosesColumns() || !masks.isEmpty(),
              masks,
              step.place());
      // A table's log names rows by its own key, which is of no use beside another.
      boolean follows = step.tracks() && own.key().equals(ownKeys.get(table.name()));
      ServeStep followed = follows ? own.tracking(table.name().written()) : own;
      boolean keyed =
          !own.key().isEmpty()
              && own.key().stream().allMatch(column -> masks.of(table.name(), column).isEmpty());
      steps.add(
          allowed(step.writable(), table.name().written(), filter)
              .filter(any -> keyed)
              .map(followed::allowing)
              .orElse(followed));
      if (!own.key().equals(table.key())) {
        keys.put(own.rowAlias(), own.key());
      }
    }
    return new SentTables(new SentSchema(sent, keys), steps, filter);
  }

  private static Optional<AllowedWrites> allowed(
      ServeDatabase.Writable writable, String table, TableFilter filter) {
    Predicate<List<String>> named =
        patterns -> patterns.stream().anyMatch(pattern -> filter.names(pattern, table, List::of));
    return Optional.of(
            new AllowedWrites(
                table,
                named.test(writable.insert()),
                named.test(writable.update()),
                named.test(writable.delete())))
        .filter(writes -> writes.insert() || writes.update() || writes.delete());
  }

  /** Where any column is held back, each step lists its own, so that no new one slips through. */
  private static ServeStep step(
      TableDefinition table,
      String alias,
      @Nullable ServeStep override,
      boolean listsColumns,
      SchemaMasks masks,
      Place place) {
    List<Field> given = override == null ? List.of() : override.fields();
    List<Field> fields =
        !listsColumns && given.isEmpty()
            ? List.of()
            : table.columnNames().stream()
                .map(
                    column ->
                        field(table, column, given, place)
                            .with(masks.of(table.name(), column).orElse(null)))
                .toList();
    return new ServeStep(
        new ServeStep.Named(
            table.name().written(),
            false,
            override == null ? null : ((ServeStep.Named) override.from()).criteria()),
        alias,
        fields,
        override == null || override.key().isEmpty()
            ? table.key()
            : override.key().stream()
                .map(name -> column(table, name, override.place().of("Key")))
                .toList(),
        0,
        null,
        null,
        override == null ? place : override.place());
  }

  private static Field field(TableDefinition table, String column, List<Field> given, Place place) {
    return given.stream()
        .filter(
            field ->
                Names.find(field.name(), table.columnNames(), it -> it).equals(Optional.of(column)))
        .findFirst()
        .orElse(Field.named(column, place));
  }

  /** A {@code Table} may hold rows or values back, so it must find all that it names. */
  private static Map<ObjectName, ServeStep> overrides(
      ServeDatabase step, DatabaseDefinition whole) {
    Map<ObjectName, ServeStep> overrides = new HashMap<>();
    for (ServeStep override : step.tables()) {
      String name = override.rowAlias();
      TableDefinition table =
          Names.find(name, whole.tables(), each -> each.name().written())
              .orElseThrow(
                  () ->
                      override
                          .place()
                          .wrong(
                              "The source has no table \"%s\".%s"
                                  .formatted(
                                      name,
                                      Names.hint(
                                          name,
                                          whole.tables().stream()
                                              .map(each -> each.name().written())
                                              .toList()))));
      override.fields().forEach(field -> column(table, field.name(), field.place()));
      if (overrides.put(table.name(), override) != null) {
        throw override.place().wrong("An earlier <Table> has the same <Name>. Join the two.");
      }
    }
    return overrides;
  }

  private static String column(TableDefinition table, String name, Place place) {
    return Names.find(name, table.columnNames(), it -> it)
        .orElseThrow(
            () ->
                place.wrong(
                    "The source's table %s has no column \"%s\" to send.%s"
                        .formatted(table.name(), name, Names.hint(name, table.columnNames()))));
  }

  private static Omission unknown(String pattern) {
    return new Omission(
        new ObjectName(null, pattern),
        "\"%s\", which is to be included, but names nothing at the source".formatted(pattern));
  }

  /** Then a target that has the foreign keys takes each table's rows at the first try. */
  private static List<TableDefinition> parentsFirst(List<TableDefinition> tables) {
    Map<ObjectName, TableDefinition> unvisited = new HashMap<>();
    tables.forEach(table -> unvisited.put(table.name(), table));
    List<TableDefinition> ordered = new ArrayList<>();
    tables.forEach(table -> visit(table.name(), unvisited, ordered));
    return ordered;
  }

  private static void visit(
      ObjectName name, Map<ObjectName, TableDefinition> unvisited, List<TableDefinition> ordered) {
    TableDefinition table = unvisited.remove(name);
    if (table != null) {
      table.foreignKeys().forEach(key -> visit(key.parent(), unvisited, ordered));
      ordered.add(table);
    }
  }
}
