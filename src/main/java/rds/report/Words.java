package rds.report;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import rds.capture.triggers.Tracking;
import rds.merge.outcome.Outcome;
import rds.merge.outcome.RowNote;
import rds.request.RunOptions.Mode;
import rds.site.access.Grants;
import rds.site.runs.RunDetail;
import rds.site.runs.RunRecord;

/** Numbers, times and names as people read them, alike in a terminal and on a page. */
public final class Words {
  private Words() {}

  public static String number(long number) {
    StringBuilder digits = new StringBuilder(Long.toString(number));
    for (int at = digits.length() - 3; at > 0; at -= 3) {
      digits.insert(at, ',');
    }
    return digits.toString();
  }

  public static String count(long number, String noun) {
    return number(number) + " " + noun + (number == 1 ? "" : "s");
  }

  public static String bytes(long bytes) {
    if (bytes < 1000) {
      return bytes + " B";
    }
    return bytes < 1_000_000
        ? tenths(bytes, 1000) + " kB"
        : bytes < 1_000_000_000
            ? tenths(bytes, 1_000_000) + " MB"
            : tenths(bytes, 1_000_000_000) + " GB";
  }

  public static String duration(long millis) {
    if (millis < 1000) {
      return millis + " ms";
    }
    return millis < 120_000
        ? tenths(millis, 1000) + " s"
        : millis < 7_200_000 ? tenths(millis, 60_000) + " min" : tenths(millis, 3_600_000) + " h";
  }

  /** Such as "5 min ago" or "in 2 days". */
  public static String when(Instant time) {
    long seconds = Duration.between(Instant.now(), time).toSeconds();
    long far = Math.abs(seconds);
    if (far < 2) {
      return "now";
    }
    String span =
        far < 60
            ? far + " s"
            : far < 7200
                ? far / 60 + " min"
                : far < 172_800 ? far / 3600 + " h" : far / 86_400 + " days";
    return seconds < 0 ? span + " ago" : "in " + span;
  }

  public static String exact(Instant time) {
    return time.truncatedTo(ChronoUnit.SECONDS).toString();
  }

  public static String lower(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  public static String heading(String words) {
    return Character.toUpperCase(words.charAt(0)) + words.substring(1);
  }

  /** A sync, dry run, verify, undo or replay. */
  public static String kind(RunRecord run) {
    return lower(run.kind()).replace('_', ' ');
  }

  /** Such as "sync of People", or "undo of run 7", whose name says it all. */
  public static String title(RunRecord run) {
    return run.kind() == RunRecord.Kind.UNDO || run.kind() == RunRecord.Kind.REPLAY
        ? run.name()
        : kind(run) + " of " + run.name();
  }

  /** What happened to a row, would happen to it, or is the matter with it. */
  public static String fate(RowNote.Kind kind, Mode mode) {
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
        };
    return byMode.get(mode == Mode.APPLY ? 0 : mode == Mode.DRY_RUN ? 1 : 2);
  }

  /** How a run stands, in a sentence. */
  public static String verdict(RunDetail detail) {
    RunRecord run = detail.run();
    if (run.status() == RunRecord.Status.RUNNING) {
      return run.doing() + ".";
    } else if (run.failure() != null) {
      return run.failure().getMessage();
    }
    return ending(detail) + duplicates(detail.steps());
  }

  private static String duplicates(List<Outcome> steps) {
    String counts =
        steps.stream()
            .filter(step -> step.duplicates() > 0)
            .map(step -> count(step.duplicates(), "duplicate") + " for " + step.table())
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
              : detail.steps().stream().anyMatch(step -> step.skipped() > 0)
                  ? "Done, but bad rows were skipped."
                  : "Done, but the source no longer sends a column.";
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

  /** The start of the text, on one line. */
  public static String brief(String text, int length) {
    String head = text.substring(0, Math.min(text.length(), length));
    return head.replaceAll("\\s+", " ") + (head.length() < text.length() ? "…" : "");
  }

  /** An error for a list, where a whole URL would leave no room for what happened. */
  public static String gist(String error) {
    return brief(error.replaceAll("https?://([^/\\s]+)\\S*", "$1"), 70);
  }

  /** The text as one word of a shell command. */
  public static String shell(String text) {
    return text.matches("[\\w./:@][\\w./:@-]*") ? text : "'" + text.replace("'", "'\\''") + "'";
  }

  private static String tenths(long amount, long unit) {
    long tenths = (amount * 10 + unit / 2) / unit;
    return tenths % 10 == 0 ? Long.toString(tenths / 10) : tenths / 10 + "." + tenths % 10;
  }
}
