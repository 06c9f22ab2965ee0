package rds.push;

import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import rds.database.Databases;
import rds.database.Session;
import rds.source.SqlScript;
import rds.task.Field;
import rds.task.PullStep;
import rds.task.ReceiveStep;
import rds.task.RequestTask;
import rds.task.ResponseTask;
import rds.task.RunSql;
import rds.task.Value;

/** Makes a response task's {@code ReceiveTable} steps into the request task for one caller. */
record ReceiveTasks(String account, String url) {

  RequestTask task(ResponseTask task, Databases databases) {
    try (Session session = databases.named(task.database()).session()) {
      UnaryOperator<String> bind =
          sql -> SqlScript.inline(sql, session.dialect(), "account", account);
      return new RequestTask(
          task.name(),
          task.database(),
          task.steps().stream()
              .<RequestTask.Step>map(
                  step ->
                      step instanceof RunSql sql
                          ? new RunSql(bind.apply(sql.sql()), sql.place())
                          : pull(((ReceiveStep) step).step(), bind, session))
              .toList());
    }
  }

  private PullStep pull(PullStep step, UnaryOperator<String> bind, Session session) {
    String criteria = step.criteria() == null ? ownKeys(step, session) : step.criteria();
    return step.with(step.fields().stream().map(this::field).toList(), step.ownIds())
        .at(url, criteria == null ? null : bind.apply(criteria));
  }

  /**
   * Criteria that confine a step to the caller's rows, where its key holds the account. The key
   * alone would not do: its collation may take two accounts' names for one.
   */
  private static @Nullable String ownKeys(PullStep step, Session session) {
    return step.key().stream()
        .filter(key -> step.field(key).filter(ReceiveTasks::isAccount).isPresent())
        .flatMap(key -> session.table(step.name()).flatMap(table -> table.column(key)).stream())
        .map(column -> column.sql() + " = " + ReceiveStep.ACCOUNT)
        .reduce((a, b) -> a + " AND " + b)
        .orElse(null);
  }

  private static boolean isAccount(Field field) {
    return field.value() != null
        && ReceiveStep.ACCOUNT.equalsIgnoreCase(String.valueOf(field.value().text()).strip());
  }

  /** The caller's name is never read from the caller's rows. */
  private Field field(Field field) {
    return isAccount(field)
        ? new Field(
            field.name(),
            Field.NO_ALIAS,
            field.type(),
            new Value(account),
            null,
            List.of(),
            field.lookup(),
            null,
            field.place())
        : field;
  }
}
