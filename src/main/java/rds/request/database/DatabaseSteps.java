package rds.request.database;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import rds.database.Database;
import rds.database.Session;
import rds.merge.outcome.Outcome;
import rds.remote.Download;
import rds.request.context.RunContext;
import rds.task.PullDatabase;
import rds.task.RequestTask;

/** All the {@code SyncDatabase} steps of one run, which may be none. */
public final class DatabaseSteps {
  private final List<DatabaseCopy> copies = new ArrayList<>();

  /**
   * Asks each source for its tables, and gives the run's steps with one for each of those.
   *
   * @param keepsRows whether to refuse a first copy into tables that hold rows
   */
  public List<RequestTask.Step> expand(RunContext context, Database database, boolean keepsRows) {
    if (context.steps().stream().noneMatch(PullDatabase.class::isInstance)) {
      return context.steps();
    }
    List<RequestTask.Step> steps = new ArrayList<>();
    try (Session session = database.session()) {
      for (RequestTask.Step step : context.steps()) {
        if (step instanceof PullDatabase whole) {
          DatabaseCopy copy = new DatabaseCopy(context, session, whole);
          if (keepsRows) {
            copy.requireNoOtherRows(session);
          }
          copies.add(copy);
          steps.addAll(copy.steps());
        } else {
          steps.add(step);
        }
      }
    }
    copies.forEach(copy -> copy.addLabels(database));
    return steps;
  }

  /** By URL, the descriptions that other sites have given along with their schemas. */
  public Map<String, Download> descriptions() {
    Map<String, Download> descriptions = new HashMap<>();
    for (DatabaseCopy copy : copies) {
      Optional.ofNullable(copy.source().description())
          .ifPresent(answer -> descriptions.put(copy.source().url(), answer));
    }
    return descriptions;
  }

  /** Whether {@link #beforeLoad} locks tables that others may be using. */
  public boolean altersTables() {
    return copies.stream().anyMatch(DatabaseCopy::altersTables);
  }

  /** Creates and alters tables, in the run's DDL phase. */
  public void beforeLoad(Session session) {
    copies.forEach(copy -> copy.beforeLoad(session));
  }

  /** Once the run's transaction has ended well, builds what is quicker to build on full tables. */
  public void finish(Database database) {
    copies.forEach(copy -> copy.finish(database));
  }

  /** A note for each table that only one side has. */
  public List<Outcome> drift() {
    return copies.stream().flatMap(copy -> copy.drift().stream()).toList();
  }
}
