package rds.cli;

import static java.util.stream.Collectors.joining;

import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Stream;
import rds.Words;
import rds.journal.RowChanges;
import rds.merge.outcome.Outcome;
import rds.merge.outcome.RowNote;
import rds.report.Json;
import rds.report.ReportText;
import rds.request.RunOptions.Mode;
import rds.site.history.RunDetail;
import rds.site.history.RunRecord;

/** Prints a run: a line for each table with its sample rows, and then how it ended. */
record RunText(Terminal terminal) {
  void print(RunDetail detail, boolean json) {
    RunRecord run = detail.run();
    if (json) {
      terminal.out().println(Json.run(detail));
    } else if (run.failure() == null) {
      detail.steps().forEach(step -> print(step, run.mode()));
      terminal.say(ending(detail));
      if (run.mode() == Mode.APPLY && detail.steps().stream().anyMatch(Outcome::holdsConflicts)) {
        terminal.note("To list and settle them: rds conflicts");
      }
    }
    detail.warnings().forEach(warning -> terminal.note("Warning: " + warning));
    if (run.failure() != null) {
      terminal.note(run.name() + ": " + run.error());
    }
  }

  void print(RowChanges.Group group) {
    for (RowChanges.Changed row : group.rows()) {
      String cells = row.cells().stream().map(RunText::change).collect(joining(", "));
      terminal.say(
          "%s %s %s: %s"
              .formatted(
                  group.table(), ReportText.rowAction(group.kind(), Mode.APPLY), row.key(), cells)
              .replace("\n", "\\n"));
    }
  }

  private void print(Outcome step, Mode mode) {
    StringJoiner counts = new StringJoiner(", ", step.table() + ": ", "");
    counts.add(Words.number(step.received()) + (step.pushed() ? " sent" : " received"));
    counts.add(
        Words.number(step.inserted()) + " " + ReportText.rowAction(RowNote.Kind.INSERT, mode));
    counts.add(
        Words.number(step.updated()) + " " + ReportText.rowAction(RowNote.Kind.UPDATE, mode));
    counts.add(
        Words.number(step.deleted()) + " " + ReportText.rowAction(RowNote.Kind.DELETE, mode));
    if (step.linked() > 0) {
      counts.add(Words.number(step.linked()) + " " + ReportText.rowAction(RowNote.Kind.LINK, mode));
    }
    if (step.sent() > 0 && !step.pushed()) {
      counts.add(Words.number(step.sent()) + " " + ReportText.rowAction(RowNote.Kind.SEND, mode));
    }
    if (step.duplicates() > 0) {
      counts.add(Words.count(step.duplicates(), "duplicate"));
    }
    if (step.skipped() > 0) {
      counts.add(Words.number(step.skipped()) + " skipped");
    }
    terminal.say(counts.toString());
    for (RowNote row : step.rows()) {
      String detail = row.detail().isEmpty() ? "" : ": " + row.detail();
      terminal.say(
          "  "
              + ReportText.rowAction(row.kind(), mode)
              + " "
              + (row.key() + detail).replace("\n", "\\n"));
    }
  }

  private static String ending(RunDetail detail) {
    RunRecord run = detail.run();
    String cost = Words.duration(run.millis()) + ", " + Words.bytes(run.bytes());
    return "%s Run %s, %s on the wire.".formatted(ReportText.verdict(detail), run.id(), cost);
  }

  private static String change(RowChanges.Cell cell) {
    return Stream.of(cell.before(), cell.after())
        .filter(Objects::nonNull)
        .collect(joining(" -> ", cell.column() + "=", ""));
  }
}
