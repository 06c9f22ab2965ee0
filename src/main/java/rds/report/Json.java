package rds.report;

import java.io.StringWriter;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import rds.Failure;
import rds.Words;
import rds.manage.HeldConflicts;
import rds.merge.base.Conflict;
import rds.merge.outcome.Outcome;
import rds.request.RunOptions.Mode;
import rds.shared.SchemaStatus;
import rds.site.history.RunDetail;
import rds.site.history.RunRecord;
import rds.site.tasks.TaskStatus;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonWriteFeature;

/** The JSON of commands and endpoints. Jackson's streaming API loads faster than its mapper. */
public final class Json {
  private Json() {}

  public static String run(RunDetail detail) {
    return object(json -> run(json, detail));
  }

  /** A status and nothing more, which anyone may know. */
  public static String word(String status) {
    return object(json -> json.writeStringProperty("status", status));
  }

  /** A run that could not begin. */
  public static String refusal(Failure failure) {
    return object(
        json -> {
          json.writeNullProperty("run");
          json.writeStringProperty("status", "failed");
          json.writeStringProperty("error", failure.getMessage());
          json.writeNumberProperty("bytes", 0);
          json.writeNumberProperty("millis", 0);
          objects(json, "steps", List.of(), step -> {});
        });
  }

  public static String history(List<RunRecord> runs) {
    return object(json -> objects(json, "runs", runs, run -> listed(json, run)));
  }

  private static void listed(JsonGenerator json, RunRecord run) {
    summary(json, run, Words.lower(run.status()));
    json.writeStringProperty("task", run.name());
    json.writeStringProperty("kind", ReportText.kind(run));
    json.writeStringProperty("started", Words.exact(run.started()));
    json.writeNumberProperty("changed", run.changed());
  }

  public static String status(List<Health.Check> checks) {
    List<Health.Check> troubles = checks.stream().filter(Health.Check::troubled).toList();
    List<TaskStatus> tasks =
        checks.stream().flatMap(check -> Stream.ofNullable(check.taskStatus())).toList();
    return object(
        json -> {
          json.writeStringProperty("status", troubles.isEmpty() ? "ok" : "failing");
          objects(json, "tasks", tasks, task -> taskStatus(json, task));
          objects(json, "troubles", troubles, check -> check(json, check));
        });
  }

  public static String conflicts(List<HeldConflicts.Held> conflicts) {
    return object(json -> objects(json, "conflicts", conflicts, held -> conflict(json, held)));
  }

  private static void conflict(JsonGenerator json, HeldConflicts.Held held) {
    Conflict conflict = held.conflict();
    json.writeStringProperty("id", conflict.label());
    json.writeStringProperty("task", held.task());
    json.writeStringProperty("table", held.table());
    json.writeStringProperty("key", conflict.key());
    json.writeStringProperty("column", conflict.column());
    json.writeStringProperty("base", conflict.base());
    json.writeStringProperty("local", conflict.local());
    json.writeStringProperty("source", conflict.source());
    if (conflict.reason() != null) {
      json.writeStringProperty("reason", conflict.reason());
    }
  }

  public static String shared(List<SchemaStatus> schemas) {
    boolean ok = schemas.stream().allMatch(each -> each.trouble() == null);
    return object(
        json -> {
          json.writeStringProperty("status", ok ? "ok" : "failing");
          objects(json, "schemas", schemas, schema -> schema(json, schema));
        });
  }

  private static void schema(JsonGenerator json, SchemaStatus schema) {
    json.writeStringProperty("schema", schema.schema());
    json.writeStringProperty("file", schema.file().toString());
    objects(json, "nodes", schema.nodes(), node -> node(json, schema, node));
  }

  private static void node(JsonGenerator json, SchemaStatus schema, SchemaStatus.Node node) {
    json.writeStringProperty("node", node.name());
    json.writeStringProperty("state", Words.lower(schema.state(node)));
    json.writeNumberProperty("applied", node.position());
    json.writeNumberProperty("lag", schema.lag(node).map(BigDecimal::valueOf).orElse(null));
    json.writeStringProperty("heard", node.heard() == null ? null : Words.exact(node.heard()));
    json.writeStringProperty("error", node.trouble());
  }

  /** What the webhook gets. Chat services show {@code text}. */
  public static String alert(Health.Check check) {
    return object(
        json -> {
          String event = check.troubled() ? "failing" : "recovered";
          json.writeStringProperty("event", event);
          json.writeStringProperty("text", "RDS " + check.title() + ": " + event);
          check(json, check);
        });
  }

  private static void check(JsonGenerator json, Health.Check check) {
    json.writeStringProperty("kind", Words.lower(check.subject()));
    if (check.taskStatus() != null) {
      taskStatus(json, check.taskStatus());
      return;
    }
    json.writeStringProperty(check.subject().label(), check.name());
    json.writeStringProperty("state", check.troubled() ? "failing" : "ok");
    json.writeStringProperty(
        "error", check.trouble() == null ? null : check.trouble().getMessage());
  }

  static String webhookTest() {
    return object(
        json -> {
          json.writeStringProperty("event", "test");
          json.writeStringProperty("text", "RDS can reach this webhook.");
        });
  }

  private static void taskStatus(JsonGenerator json, TaskStatus task) {
    json.writeStringProperty("task", task.name());
    json.writeStringProperty("state", Words.lower(task.state()));
    json.writeStringProperty("error", task.trouble().orElse(null));
    json.writeStringProperty("schedule", task.schedule().words());
    json.writeStringProperty(
        "last", task.last() == null ? null : Words.exact(task.last().started()));
    json.writeStringProperty("next", task.due() == null ? null : Words.exact(task.due()));
  }

  private static void run(JsonGenerator json, RunDetail detail) {
    RunRecord run = detail.run();
    Failure failure = run.failure();
    String failed =
        failure != null && failure.kind() == Failure.Kind.UNFINISHED ? "partial" : "failed";
    summary(json, run, failure == null ? Words.lower(run.status()) : failed);
    objects(json, "steps", detail.steps(), step -> step(json, step, run.mode()));
    stringsIfAny(json, "warnings", detail.warnings());
  }

  private static void summary(JsonGenerator json, RunRecord run, String status) {
    json.writeNumberProperty("run", run.id());
    json.writeStringProperty("status", status);
    json.writeStringProperty("error", run.error());
    json.writeNumberProperty("bytes", run.bytes());
    json.writeNumberProperty("millis", run.millis());
  }

  private static void step(JsonGenerator json, Outcome step, Mode mode) {
    json.writeStringProperty("table", step.table());
    json.writeNumberProperty("received", step.received());
    json.writeNumberProperty("inserted", step.inserted());
    json.writeNumberProperty("updated", step.updated());
    json.writeNumberProperty("deleted", step.deleted());
    json.writeNumberProperty("duplicates", step.duplicates());
    json.writeNumberProperty("skipped", step.skipped());
    stringsIfAny(json, "drift", step.drift());
    if (step.linked() + step.sent() > 0) {
      json.writeNumberProperty("linked", step.linked());
      json.writeNumberProperty("sent", step.sent());
    }
    if (!step.rows().isEmpty()) {
      objects(
          json,
          "rows",
          step.rows(),
          row -> {
            json.writeStringProperty("row", ReportText.rowAction(row.kind(), mode));
            json.writeStringProperty("key", row.key());
            json.writeStringProperty("detail", row.detail());
          });
    }
  }

  private static void stringsIfAny(JsonGenerator json, String name, List<String> strings) {
    if (!strings.isEmpty()) {
      json.writeArrayPropertyStart(name);
      strings.forEach(json::writeString);
      json.writeEndArray();
    }
  }

  private static <T> void objects(
      JsonGenerator json, String name, List<T> items, Consumer<T> properties) {
    json.writeArrayPropertyStart(name);
    for (T item : items) {
      json.writeStartObject();
      properties.accept(item);
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private static String object(Consumer<JsonGenerator> properties) {
    StringWriter text = new StringWriter();
    JsonFactory factory = JsonFactory.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();
    try (JsonGenerator json = factory.createGenerator(ObjectWriteContext.empty(), text)) {
      json.writeStartObject();
      properties.accept(json);
      json.writeEndObject();
    }
    return text.toString();
  }
}
