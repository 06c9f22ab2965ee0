package rds.task;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A whole response document: its steps run in order, on one snapshot. */
public record ResponseTask(
    @Nullable String name, String database, List<Parameter> parameters, List<Step> steps) {
  /** One thing that a responder does. */
  public sealed interface Step permits RunSql, ServeStep, ServeDatabase, ReceiveStep {}

  /** Whether it takes rows, and so sends none. */
  public boolean receives() {
    return steps.stream().anyMatch(ReceiveStep.class::isInstance);
  }

  public boolean runsSql() {
    return steps.stream().anyMatch(RunSql.class::isInstance);
  }

  /** Whether any step has {@code Track}. */
  public boolean tracks() {
    return serves().stream().anyMatch(step -> step.follow() instanceof ServeStep.Track)
        || steps.stream().anyMatch(step -> step instanceof ServeDatabase all && all.tracks());
  }

  /** The steps that send rows. */
  public List<ServeStep> serves() {
    return steps.stream().filter(ServeStep.class::isInstance).map(ServeStep.class::cast).toList();
  }
}
