package rds.respond;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import rds.database.Databases;
import rds.database.Session;
import rds.protocol.XmlOutput;
import rds.source.SentSchema;
import rds.source.SentTables;
import rds.task.ResponseTask;
import rds.task.ServeDatabase;
import rds.task.ServeStep;

/**
 * A call whose task has, in place of a {@code SyncDatabase}, a step for each of today's tables.
 *
 * @param schema present if the task has such a step, and the caller asks for its schema
 */
public record ExpandedTask(Call call, @Nullable SentSchema schema) {
  public static ExpandedTask of(Call call, Databases databases) {
    ResponseTask task = call.task();
    SentSchema schema = null;
    List<ResponseTask.Step> steps = new ArrayList<>();
    for (ResponseTask.Step step : task.steps()) {
      if (step instanceof ServeDatabase whole) {
        try (Session session = databases.named(task.database()).session()) {
          SentTables sent = SentTables.of(session, whole);
          requireOwnAliases(task, sent);
          boolean literals = call.headers().apply(SentSchema.LITERALS) != null;
          sent.steps().forEach(table -> steps.add(table.withLiterals(literals)));
          schema = sent.schema();
        }
      } else {
        steps.add(step);
      }
    }
    if (schema == null) {
      return new ExpandedTask(call, null);
    }
    return new ExpandedTask(
        call.with(new ResponseTask(task.name(), task.database(), task.parameters(), steps)),
        call.headers().apply(SentSchema.HEADER) == null ? null : schema);
  }

  /** Called when the document's root has all its attributes. */
  void writeSchema(XmlOutput out) {
    if (schema != null) {
      schema.write(out);
    }
  }

  private static void requireOwnAliases(ResponseTask task, SentTables sent) {
    Map<String, ServeStep> others = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    task.serves().forEach(step -> others.put(step.rowAlias(), step));
    for (ServeStep table : sent.steps()) {
      ServeStep other = others.get(table.rowAlias());
      if (other != null) {
        throw other
            .place()
            .wrong(
                "<SyncDatabase> also sends rows as \"%s\". Exclude that table there, or give this step another <RowAlias>."
                    .formatted(table.rowAlias()));
      }
    }
  }
}
