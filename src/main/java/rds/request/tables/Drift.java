package rds.request.tables;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import rds.Failure;
import rds.Words;
import rds.database.Database;
import rds.database.Session;
import rds.database.schema.TableColumn;
import rds.merge.outcome.RowNote;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.MergeTarget;
import rds.protocol.Dataset;
import rds.request.context.RunContext;
import rds.request.context.StepIds;
import rds.task.PullStep;

/**
 * Finds the columns that a step once copied, and that its source no longer sends. Only a step with
 * no {@code Field} can have any: a field that is not sent fails the run.
 */
public final class Drift {
  private record Watched(long id, MergeTarget target, Dataset dataset) {}

  private final RunContext context;
  private final CopiedColumns memory;
  private final Map<PullStep, Watched> watched = new HashMap<>();
  private final Map<PullStep, List<RowNote>> notes = new HashMap<>();
  private final Map<Long, Set<Long>> unsaved = new HashMap<>();

  public Drift(RunContext context) {
    this.context = context;
    String database = Integer.toHexString(context.task().database().hashCode());
    this.memory = new CopiedColumns(context.scratch().resolve("copied-columns").resolve(database));
  }

  public void watch(PullStep step, MergeTarget target, Dataset dataset) {
    if (step.fields().isEmpty() || step.feed().wholeDatabase()) {
      watched.put(step, new Watched(StepIds.columns(step, target), target, dataset));
    }
  }

  /** Called when the session has nothing left to commit, so nothing here may fail the run. */
  public void find(Session session) {
    if (watched.isEmpty()) {
      return;
    }
    try {
      Map<Long, Set<Long>> known =
          memory.read(
              session, watched.values().stream().map(Watched::id).collect(Collectors.toSet()));
      watched.forEach((step, its) -> find(step, its, known.getOrDefault(its.id(), Set.of())));
    } catch (IOException | Failure e) {
      warn(e);
    }
  }

  /** Remembers the columns that the run has copied, if they are new. */
  public void remember(Database database) {
    try {
      if (!unsaved.isEmpty()) {
        memory.write(database, context.lock(), unsaved);
      }
    } catch (IOException e) {
      warn(e);
    }
  }

  public List<RowNote> notes(PullStep step) {
    return notes.getOrDefault(step, List.of());
  }

  private void find(PullStep step, Watched its, Set<Long> known) {
    Set<String> filled = new HashSet<>();
    Set<Long> copied = new HashSet<>();
    for (MappedColumn field : its.target().fields()) {
      filled.add(field.column().name());
      if (field.alias() != null) {
        copied.add(StepIds.column(field.column()));
      }
    }
    for (TableColumn column : its.target().table().columns()) {
      String name = column.name();
      if (known.contains(StepIds.column(column)) && !filled.contains(name)) {
        copied.add(StepIds.column(column));
        if (its.dataset().column(name).isEmpty() && !step.excludes(name)) {
          notes.computeIfAbsent(step, any -> new ArrayList<>()).add(note(step, its.target(), name));
        }
      }
    }
    if (!copied.equals(known)) {
      unsaved.put(its.id(), copied);
    }
  }

  private static RowNote note(PullStep step, MergeTarget target, String column) {
    String pattern = step.feed().wholeDatabase() ? step.feed().rowAlias() + "." + column : column;
    return new RowNote(
        RowNote.Kind.DRIFT,
        column,
        "The source no longer sends %s.%s, so its values are going stale. Drop or rename the column, or add %s."
            .formatted(
                target.table().label(),
                column,
                target.cure(
                    "<Exclude>" + pattern + "</Exclude> to the step",
                    "--exclude " + Words.shell(pattern))));
  }

  private void warn(Exception e) {
    context.warn("A column that the source no longer sends may go unnoticed: " + e.getMessage());
  }
}
