package rds.respond;

import static java.util.Objects.requireNonNull;

import com.dynatrace.hash4j.hashing.Hashing;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.springframework.dao.DataAccessException;
import rds.Failure;
import rds.capture.ChangeSource;
import rds.capture.Fingerprints;
import rds.capture.NoChangeSource;
import rds.capture.Obstacle;
import rds.capture.SentKeys;
import rds.capture.TableChanges;
import rds.capture.TableState;
import rds.capture.TrackedChanges;
import rds.capture.column.ChangedAtColumn;
import rds.capture.column.ColumnChanges;
import rds.capture.log.LogReaders;
import rds.capture.triggers.ChangeLogState;
import rds.capture.triggers.ChangeLogs;
import rds.capture.triggers.TrackingTriggers;
import rds.capture.triggers.TriggerLogChanges;
import rds.database.Database;
import rds.database.Databases;
import rds.database.Session;
import rds.database.SqlErrors;
import rds.source.SourceQuery;
import rds.task.ServeStep;

/** Opens the change sources of response steps. One serves a whole site. */
final class ChangeSources {
  private final SentKeys.Folder sentKeys;

  /** Records which keys each query has sent, in the {@code scratch} folder. */
  ChangeSources(Path scratch) {
    sentKeys = new SentKeys.Folder(scratch.resolve("shown"));
  }

  /**
   * Readies the logs that the steps read, before the snapshot in which the result opens them.
   *
   * @param caller tells apart those who must not learn of the keys that another was sent
   */
  BiFunction<ServeStep, SourceQuery, ChangeSource> prepare(
      Databases databases,
      Database database,
      Session session,
      String caller,
      List<ServeStep> steps) {
    Set<String> tables = new LinkedHashSet<>();
    for (ServeStep step : steps) {
      if (step.follow() instanceof ServeStep.Track track) {
        tables.addAll(track.tables());
      }
    }
    Map<String, TableState> states = new HashMap<>();
    if (!tables.isEmpty() && databases instanceof LogReaders.Provider site) {
      states.putAll(site.logReaders().prepare(database, session, tables));
    }
    tables.forEach(table -> states.computeIfAbsent(table, any -> seal(session, table)));
    session.commit();
    return (step, source) -> {
      SourceQuery keyed = described(step, source);
      if (step.follow() instanceof ServeStep.ChangedAt changedAt) {
        return ColumnChanges.of(
            session, keyed, new ChangedAtColumn(session, keyed, changedAt.column(), step.place()));
      }
      if (!(step.follow() instanceof ServeStep.Track track)) {
        return new NoChangeSource(source, null);
      }
      List<TableChanges> logs = new ArrayList<>();
      for (String table : track.tables()) {
        TableState state = requireNonNull(states.get(table));
        if (state instanceof Obstacle obstacle) {
          return new NoChangeSource(keyed, obstacle);
        }
        logs.add((TableChanges) state);
      }
      return TrackedChanges.of(
          step,
          keyed,
          TrackingTriggers.of(session),
          logs,
          queryHash -> sentKeys.of(Hashing.xxh3_64(queryHash).hashCharsToLong(caller)));
    };
  }

  /** The state is read before the snapshot, so a position never claims more than its rows show. */
  private static TableState seal(Session session, String table) {
    try {
      ChangeLogs logs = new ChangeLogs(session);
      ChangeLogState state = logs.stateOf(table);
      if (state instanceof ChangeLogState.Working working) {
        logs.seal(working.log());
        return new TriggerLogChanges(session, working);
      }
      return ((ChangeLogState.Broken) state).obstacle();
    } catch (DataAccessException e) {
      Failure failure = SqlErrors.failure("For the log of " + table + ", the database said", e);
      if (failure.kind() == Failure.Kind.PASSING) {
        throw failure;
      }
      session.rollback();
      return Obstacle.unwritable(failure.getMessage());
    }
  }

  /**
   * The source, with the key by which it will name rows that are gone, or else any fingerprint
   * offered.
   */
  static SourceQuery described(ServeStep step, SourceQuery source) {
    if (step.follow() == null) {
      return Fingerprints.offered(step, source);
    }
    List<String> key = step.follow() instanceof ServeStep.Track ? step.key() : List.of();
    return source.keyed(
        key.stream()
            .map(
                name ->
                    source
                        .sentAs(name)
                        .orElseThrow(
                            () ->
                                step.place()
                                    .wrong(
                                        "<Track> needs the key column \"%s\" to be sent. Select it, and give it a <Field> if others have one."
                                            .formatted(name))))
            .toList());
  }
}
