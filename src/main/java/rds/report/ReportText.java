package rds.report;

import java.util.List;
import java.util.stream.Collectors;
import rds.Words;
import rds.capture.triggers.Tracking;
import rds.merge.outcome.Outcome;
import rds.merge.outcome.RowNote;
import rds.request.RunOptions.Mode;
import rds.site.access.Grants;
import rds.site.history.RunDetail;
import rds.site.history.RunRecord;

/** Sentences about runs, tracking and grants, alike in a terminal and on a page. */
public final class ReportText {
  private ReportText() {}

  /** A sync, dry run, verify, undo or replay. */
  public static String kind(RunRecord run) {
    return Words.lower(run.kind()).replace('_', ' ');
  }

  /** Such as "sync of People", or "undo of run 7", whose name says it all. */
  public static String title(RunRecord run) {
    return run.kind() == RunRecord.Kind.UNDO || run.kind() == RunRecord.Kind.REPLAY
        ? run.name()
        : kind(run) + " of " + run.name();
  }

  /** What happened to a row, would happen to it, or is the matter with it. */
  public static String rowAction(RowNote.Kind kind, Mode mode) {
    List<String> byMode =
        switch (kind) {
          case INSERT -> List.of("inserted", "to insert", "missing");
          case UPDATE -> List.of("updated", "to update", "different");
          case DELETE -> List.of("deleted", "to delete", "extra");
          case DUPLICATE -> List.of("duplicate", "duplicate", "duplicate");
          case BAD -> List.of("bad", "bad", "bad");
          case LINK -> List.of("linked", "to link", "to link");
          case SEND -> List.of("sent", "to send", "to send");
          case DRIFT -> List.of("drift", "drift", "drift");
          case CONFLICT -> List.of("conflict", "conflict", "conflict");
          case LOST -> List.of("lost", "to lose", "to lose");
        };
    return byMode.get(mode == Mode.APPLY ? 0 : mode == Mode.DRY_RUN ? 1 : 2);
  }

  /** A run's state or result, in a sentence. */
  public static String verdict(RunDetail detail) {
    RunRecord run = detail.run();
    if (run.status() == RunRecord.Status.RUNNING) {
      return run.doing() + ". So far " + Words.rows(run.received(), run.millis()) + ".";
    } else if (run.failure() != null) {
      return run.failure().getMessage();
    }
    return ending(detail) + duplicates(detail.steps());
  }

  private static String duplicates(List<Outcome> steps) {
    String counts =
        steps.stream()
            .filter(step -> step.duplicates() > 0)
            .map(step -> Words.count(step.duplicates(), "duplicate") + " for " + step.table())
            .collect(Collectors.joining(", "));
    return counts.isEmpty()
        ? ""
        : " The source sent " + counts + ". Of rows with one key, only the last counts.";
  }

  private static String ending(RunDetail detail) {
    RunRecord run = detail.run();
    boolean whole = run.status() == RunRecord.Status.OK;
    return switch (run.mode()) {
      case APPLY ->
          whole
              ? "Done."
              : detail.steps().stream().anyMatch(Outcome::holdsConflicts)
                  ? "Done, but conflicts are held."
                  : detail.steps().stream().anyMatch(step -> step.skipped() > 0)
                      ? "Done, but bad rows were skipped."
                      : "Done, but a table or a column has drifted.";
      case DRY_RUN -> "This was a dry run, so nothing was changed.";
      case VERIFY -> whole ? "The copy matches its source." : "The copy differs from its source.";
    };
  }

  public static String tracked(Tracking.Tracked table) {
    return table.key().isEmpty()
        ? "Tracking %s. It has no primary key, so give --key unless it is only joined."
            .formatted(table.table())
        : "Tracking %s. Give its response step <Key>%s</Key> and <Track>%1$s</Track>."
            .formatted(table.table(), String.join(",", table.key()));
  }

  public static String untracked(String table) {
    return "No longer tracking %s. Tasks that name it in <Track> now compare in full."
        .formatted(table);
  }

  public static String readers(List<Grants.Grant> grants) {
    return grants.isEmpty()
        ? "nobody"
        : grants.stream()
            .map(grant -> grant.grantee() + (grant.write() ? " (may write)" : ""))
            .collect(Collectors.joining(", "));
  }
}
