package rds.task;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.task.XmlBindings.Text;
import rds.value.FieldType;

/** Checks what a response task's schema cannot, and builds its records. */
final class TaskRules {
  private static final Set<String> RESERVED = Set.of("task", "page", "pagesize", "account");

  private TaskRules() {}

  static ResponseTask task(XmlBindings.TaskList list) {
    List<ResponseTask.Step> steps = new ArrayList<>();
    Map<String, ServeStep> byAlias = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (XmlBindings.Step step : CommonRules.steps(list)) {
      if (step.runsSql()) {
        steps.add(CommonRules.runSql(step));
        continue;
      }
      if (step.pushes()) {
        steps.add(receive(step, list));
        continue;
      }
      ServeStep serve = serve(step);
      ServeStep earlier = byAlias.putIfAbsent(serve.rowAlias(), serve);
      if (earlier != null) {
        throw step.place.wrong(
            "The step on line %d also sends its rows as \"%s\". Give each its own <RowAlias>."
                .formatted(earlier.place().line(), earlier.rowAlias()));
      }
      if (serve.follow() != null
          && CommonRules.steps(list).stream().anyMatch(XmlBindings.Step::runsSql)) {
        throw step.place.wrong(
            "A task that follows changes cannot have a <RunSQL>. Give that a task of its own.");
      }
      steps.add(serve);
    }
    return new ResponseTask(
        CommonRules.name(list), CommonRules.database(list), parameters(list), List.copyOf(steps));
  }

  private static ReceiveStep receive(XmlBindings.Step step, XmlBindings.TaskList list) {
    if (CommonRules.steps(list).stream().anyMatch(other -> !other.pushes() && !other.runsSql())) {
      throw step.place.wrong(
          "A task either sends rows or takes them. Give <ReceiveTable> a task of its own.");
    }
    if (!parameters(list).isEmpty()) {
      throw step.place.wrong("A task that takes rows binds only :account. Remove its <Parameter>.");
    }
    PullStep pull =
        StepRules.pull(step, new PullStep.Feed("", CommonRules.rowAlias(step), null, false));
    if (pull.deleteMissing() != null && pull.criteria() == null) {
      throw step.place.wrong(
          "Here <DeleteMissing> needs <SQLCriteria>, to say which rows are the caller's, as in branch = :account.");
    }
    return new ReceiveStep(pull);
  }

  static ServeStep serve(XmlBindings.Step step) {
    if (step.allowInsert != null && (step.key == null || CommonRules.key(step.key).size() > 1)) {
      throw step.allowInsert.place.wrong(
          "<AllowInsert> needs a <Key> of one column, which the table fills by itself.");
    }
    return new ServeStep(
        from(step),
        CommonRules.rowAlias(step),
        CommonRules.fields(step.fields, Field::alias),
        step.key == null ? List.of() : CommonRules.key(step.key),
        step.pageSize,
        follow(step),
        Text.of(step.allowInsert),
        step.place);
  }

  private static ServeStep.@Nullable Follow follow(XmlBindings.Step step) {
    if (step.track.isEmpty()) {
      return step.changedAt == null ? null : new ServeStep.ChangedAt(step.changedAt.text);
    }
    if (step.changedAt != null) {
      throw step.changedAt.place.wrong("Use either <Track> or <ChangedAt>, not both.");
    }
    step.need(step.key, "a <Key> beside <Track>: the columns that identify a row");
    List<String> tables =
        step.track.stream()
            .flatMap(each -> Stream.of(each.text.split(",", -1)))
            .map(TaskElement::trim)
            .toList();
    if (tables.contains("")) {
      throw step.track.get(0).place.wrong("<Track> must list tables, separated by commas.");
    }
    return new ServeStep.Track(tables);
  }

  private static ServeStep.From from(XmlBindings.Step step) {
    if (step.sql == null) {
      String what = step.syncsContent() ? "the <Name> of a content" : "<SQL>, or a table's <Name>";
      return new ServeStep.Named(
          step.need(step.name, what).text, step.syncsContent(), CommonRules.criteria(step));
    }
    if (step.syncsContent()) {
      throw step.sql.place.wrong(
          "<SyncContent> takes a <Name> and <SQLCriteria>. For your own <SQL>, use <SyncTable>.");
    }
    Text surplus = step.name != null ? step.name : step.criteria;
    if (surplus != null) {
      throw surplus.place.wrong(
          "%s takes either <SQL>, or a table's <Name> with <SQLCriteria>. Remove %s or <SQL>."
              .formatted(step.tag, surplus.tag));
    }
    return new ServeStep.Sql(CommonRules.sql(step.sql));
  }

  /** Parameters hold for the whole document, so several steps may each declare the same one. */
  private static List<Parameter> parameters(XmlBindings.TaskList list) {
    List<XmlBindings.Entry> entries = new ArrayList<>();
    for (XmlBindings.Task task : list.tasks) {
      entries.addAll(task.parameters);
      task.steps.forEach(step -> entries.addAll(step.parameters));
    }
    Map<String, Parameter> parameters = new LinkedHashMap<>();
    for (XmlBindings.Entry entry : entries) {
      Parameter parameter = parameter(entry);
      Parameter earlier =
          parameters.putIfAbsent(parameter.name().toLowerCase(Locale.ROOT), parameter);
      if (earlier != null && !earlier.equals(parameter)) {
        throw entry.place.wrong(
            "The parameter \"%s\" is declared twice, differently. Keep one."
                .formatted(parameter.name()));
      }
    }
    return List.copyOf(parameters.values());
  }

  private static Parameter parameter(XmlBindings.Entry entry) {
    Text name = entry.need(entry.name, "a <Name>");
    if (RESERVED.contains(name.text.toLowerCase(Locale.ROOT))) {
      throw name.place.wrong(
          "RDS itself sets task, page, pagesize and account. Give the parameter another name.");
    }
    if (!name.text.matches("[\\p{L}_][\\p{L}\\d_]*")) {
      throw name.place.wrong(
          "A parameter's name holds only letters, digits and _, and starts with no digit.");
    }
    return new Parameter(
        name.text,
        requireNonNullElse(CommonRules.type(entry), FieldType.TEXT),
        CommonRules.value(entry));
  }
}
