package rds.task;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import rds.task.xml.TaskElement;

/** Checks what the schemas cannot about a {@code SyncDatabase}, and builds its record. */
final class DatabaseRules {
  /** What a step says of itself, and so not of each {@code Table}. */
  private static final Set<String> NOT_INHERITED = Set.of("Include", "Exclude", "Table");

  private DatabaseRules() {}

  static boolean isDatabase(TaskElement step) {
    return step.name().equals("SyncDatabase");
  }

  static ServeDatabase serve(TaskElement step) {
    List<ServeStep> tables = new ArrayList<>();
    for (TaskElement table : tables(step)) {
      for (TaskElement field : table.children("Field")) {
        if (field.has("Alias")) {
          throw field.wrong(
              "Alias",
              "<SyncDatabase> sends each column under its own name. Remove <Alias>, or give the table a <SyncTable>.");
        }
      }
      tables.add(sent(table, CommonRules.fields(table.children("Field"), Field::name)));
    }
    if (step.has("Track") && !"*".equals(step.text("Track"))) {
      throw step.wrong(
          "Track",
          "Here <Track> takes only *. Each table that is tracked then follows its changes.");
    }
    ServeDatabase.Writable writable =
        new ServeDatabase.Writable(
            list(step, "AllowInsert"), list(step, "AllowUpdate"), list(step, "AllowDelete"));
    return new ServeDatabase(patterns(step), tables, step.has("Track"), writable, step.place());
  }

  static PullDatabase pull(TaskElement step) {
    String database = step.text("From");
    PullStep.Feed feed =
        database == null
            ? StepRules.feed(step, Map.of())
            : new PullStep.Feed(StepRules.fromUrl(step), "", null, false);
    List<TaskElement> tables = tables(step);
    for (TaskElement table : tables) {
      if (database != null && table.has("WriteBack")) {
        throw table.wrong(
            "WriteBack",
            "<WriteBack> cannot stand beside <From>, which reads a database. Remove one.");
      }
    }
    // A table's criteria choose its rows in both databases, which have the same columns.
    List<ServeStep> sent =
        tables.stream().map(table -> sent(table, StepRules.masks(table, false))).toList();
    return new PullDatabase(
        StepRules.rules(inheriting(step, step), feed, "", List.of()),
        patterns(step),
        tables.stream()
            .map(table -> StepRules.rules(inheriting(table, step), feed, name(table), List.of()))
            .toList(),
        database == null
            ? null
            : new PullDatabase.From(
                database,
                new ServeDatabase(
                    patterns(step), sent, false, ServeDatabase.Writable.NONE, step.place())));
  }

  private static ServeStep sent(TaskElement table, List<Field> fields) {
    return new ServeStep(
        new ServeStep.Named(name(table), false, CommonRules.sql(table, "SQLCriteria")),
        name(table),
        fields,
        CommonRules.columns(table, "Key"),
        0,
        null,
        null,
        table.place());
  }

  /** What a {@code Table} leaves unsaid is as its step says. A limit goes with what it limits. */
  private static TaskElement inheriting(TaskElement table, TaskElement step) {
    boolean skipsNone = "Fail".equals(table.text("BadRows"));
    List<TaskElement> children =
        Stream.concat(
                table.children().stream(),
                step.children().stream()
                    .filter(child -> !table.has(child.name()))
                    .filter(child -> !(skipsNone && child.name().equals("MaxSkip"))))
            .filter(child -> !NOT_INHERITED.contains(child.name()))
            .toList();
    return new TaskElement(table.name(), table.attributes(), "", children, table.place());
  }

  private static List<TaskElement> tables(TaskElement step) {
    Set<String> names = new HashSet<>();
    for (TaskElement table : step.children("Table")) {
      if (!names.add(name(table))) {
        throw table.place().wrong("An earlier <Table> has the same <Name>. Join the two.");
      }
    }
    return step.children("Table");
  }

  private static String name(TaskElement table) {
    return table.need("Name", "the <Name> of a table").text();
  }

  private static TablePatterns patterns(TaskElement step) {
    return new TablePatterns(list(step, "Include"), list(step, "Exclude"), step.place());
  }

  private static List<String> list(TaskElement step, String child) {
    List<String> patterns =
        step.children(child).stream()
            .flatMap(each -> Stream.of(each.text().split(",", -1)))
            .map(TaskElement::trim)
            .toList();
    if (patterns.contains("")) {
      throw step.wrong(
          child,
          "<%s> must list patterns, separated by commas, as in audit_*, staff.password."
              .formatted(child));
    }
    return patterns;
  }
}
