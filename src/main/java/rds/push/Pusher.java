package rds.push;

import java.io.OutputStream;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.dao.DataAccessException;
import rds.Failure;
import rds.Progress;
import rds.capture.ChangeProbe;
import rds.capture.triggers.LoggedChanges;
import rds.database.Databases;
import rds.database.Session;
import rds.merge.outcome.Outcome;
import rds.merge.plan.SqlText;
import rds.merge.record.Recorder;
import rds.remote.RemoteClient;
import rds.remote.Remotes;
import rds.request.Report;
import rds.request.Requester;
import rds.request.RunOptions;
import rds.respond.Call;
import rds.respond.Responder;
import rds.task.Contents;
import rds.task.RequestTask;
import rds.task.RunSql;
import rds.task.SendStep;
import rds.task.ServeStep;

/** Runs request tasks that may have {@code SendTable} steps, before or after their others. */
public record Pusher(
    Requester requester, Databases databases, Contents contents, Remotes remotes, Path scratch) {

  /** Each URL commits what it is sent by itself. The first failure ends the run. */
  public Report run(RequestTask task, RunOptions options, Recorder recorder, Progress progress) {
    if (options.mode() != RunOptions.Mode.APPLY
        || task.steps().stream().noneMatch(SendStep.class::isInstance)) {
      return runParts(task, options, recorder, progress);
    }
    // Other steps may write the very tables, and must not wake their own task.
    boolean onlySends = task.steps().stream().allMatch(SendStep.class::isInstance);
    List<ChangeProbe> before = onlySends ? probes(task) : List.of();
    Report report = runParts(task, options, recorder, progress);
    requester.watch(task, report.failure() != null ? List.of() : onlySends ? before : probes(task));
    return report;
  }

  /** What tells of the next change to a tracked table that the task sends. */
  private List<ChangeProbe> probes(RequestTask task) {
    String sources =
        task.steps().stream()
            .flatMap(
                step -> step instanceof SendStep send ? Stream.of(source(send)) : Stream.empty())
            .collect(Collectors.joining("\n"));
    try (Session session = databases.named(task.database()).session()) {
      return LoggedChanges.sealNamed(session, table -> SqlText.names(sources, table)).stream()
          .map(LoggedChanges::probe)
          .toList();
    } catch (Failure | DataAccessException e) {
      // The push itself reports what is wrong with the database.
      return List.of();
    }
  }

  /** A text that names the tables which the step reads. */
  private String source(SendStep step) {
    if (step.rows().from() instanceof ServeStep.Named named) {
      return (named.content() ? contents.resolve(named.name()).table() : named.name())
          + " "
          + Objects.toString(named.criteria(), "");
    }
    return ((ServeStep.Sql) step.rows().from()).text();
  }

  private Report runParts(
      RequestTask task, RunOptions options, Recorder recorder, Progress progress) {
    long start = System.nanoTime();
    long bytes = 0;
    Failure failure = null;
    boolean committed = false;
    List<Outcome> outcomes = new ArrayList<>();
    List<String> warnings = new ArrayList<>();
    List<List<RequestTask.Step>> parts = parts(task.steps());
    List<RunSql> marking =
        task.steps().stream()
            .dropWhile(step -> !(step instanceof SendStep))
            .filter(RunSql.class::isInstance)
            .map(RunSql.class::cast)
            .toList();
    List<LateRows.Pushed> pushes = new ArrayList<>();
    for (int i = 0; i < parts.size() && failure == null; i++) {
      RequestTask part = new RequestTask(task.name(), task.database(), parts.get(i));
      boolean sends = part.steps().get(0) instanceof SendStep;
      if (sends && !marking.isEmpty() && options.mode() == RunOptions.Mode.APPLY) {
        pushes.add(pushed(part, options, progress));
      }
      Report report =
          sends
              ? send(part, options, progress)
              : requester.run(
                  part,
                  options,
                  pushes.isEmpty() ? recorder : new LateRows(recorder, marking, pushes),
                  progress);
      failure = report.failure();
      bytes += report.bytes();
      outcomes.addAll(report.steps());
      warnings.addAll(report.warnings());
      if (failure != null && committed) {
        failure =
            new Failure(
                Failure.Kind.UNFINISHED,
                "This site's steps are done, but its rows were not sent. " + failure.getMessage(),
                failure);
      } else if (failure != null && i > 0 && options.mode() == RunOptions.Mode.APPLY) {
        warnings.add(
            "The steps before the one that failed have committed, since each site commits by itself.");
      }
      committed |= !sends && options.mode() == RunOptions.Mode.APPLY;
    }
    return new Report(
        failure, bytes, Duration.ofNanos(System.nanoTime() - start).toMillis(), outcomes, warnings);
  }

  private Report send(RequestTask part, RunOptions options, Progress progress) {
    try (RemoteClient client = new RemoteClient(remotes, scratch);
        Responder responder = new Responder(databases, contents, scratch)) {
      return new PushSender(part, options, client, responder, progress).run();
    }
  }

  private LateRows.Pushed pushed(RequestTask part, RunOptions options, Progress progress) {
    return new LateRows.Pushed(
        digest(part), () -> digest(part), () -> send(part, options, progress).throwFailure());
  }

  /** A query that fails gives the digest of its error, and the push itself reports it. */
  private String digest(RequestTask part) {
    try (Responder responder = new Responder(databases, contents, scratch)) {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      responder.answer(
          Call.local(PushSender.rowsOf(part), null, Map.of()),
          (status, headers) -> new DigestOutputStream(OutputStream.nullOutputStream(), digest));
      return HexFormat.of().formatHex(digest.digest());
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Consecutive steps that commit in one place: here, or at one URL. */
  private static List<List<RequestTask.Step>> parts(List<RequestTask.Step> steps) {
    List<List<RequestTask.Step>> parts = new ArrayList<>();
    String last = null;
    for (RequestTask.Step step : steps) {
      String place = step instanceof SendStep send ? send.url() : "";
      if (!place.equals(last)) {
        parts.add(new ArrayList<>());
      }
      parts.get(parts.size() - 1).add(step);
      last = place;
    }
    return parts;
  }
}
