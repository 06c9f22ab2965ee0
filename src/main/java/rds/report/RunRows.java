package rds.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import rds.journal.RowChanges;
import rds.merge.outcome.Outcome;
import rds.merge.outcome.RowNote;
import rds.merge.outcome.RowNote.Kind;
import rds.site.Site;
import rds.site.history.RunDetail;

/** Every row that is known of a run: those that its report notes, then those in its journal. */
public final class RunRows {
  private final Site site;
  private final RunDetail detail;
  private final List<RowChanges.Group> journalled;

  /** A note has a detail, and a row of the journal has cells. */
  public record Item(
      String table, Kind kind, String key, String detail, List<RowChanges.Cell> cells) {}

  /** One table's rows of one kind. Of the {@code count} that the run met, some are kept. */
  public record Group(String table, Kind kind, long count, long kept) {}

  public RunRows(Site site, RunDetail detail) {
    this.site = site;
    this.detail = detail;
    this.journalled = detail.running() ? List.of() : site.journal().changes(detail.run().id(), 0);
  }

  /** Whether the journal has changes of the run, which is what an undo needs. */
  public boolean isJournalled() {
    return !journalled.isEmpty();
  }

  public List<Group> groups() {
    List<Group> groups = new ArrayList<>();
    for (int i = 0; i < detail.steps().size(); i++) {
      Outcome step = detail.steps().get(i);
      for (Kind kind : Kind.values()) {
        long kept = notes(step).filter(note -> note.kind() == kind).count();
        if (kept > 0) {
          kept += kind == Kind.BAD ? site.runs().moreBadRows(detail.run().id(), i).count() : 0;
          groups.add(new Group(step.table(), kind, Math.max(kept, counted(step, kind)), kept));
        }
      }
    }
    journalled.forEach(
        each -> groups.add(new Group(each.table(), each.kind(), each.count(), each.count())));
    return groups;
  }

  /** Hands over the rows, a block at a time, for as long as the reader answers true. */
  public void read(Predicate<Item> reader) {
    for (int i = 0; i < detail.steps().size(); i++) {
      Outcome step = detail.steps().get(i);
      if (!Stream.concat(notes(step), site.runs().moreBadRows(detail.run().id(), i))
          .map(note -> new Item(step.table(), note.kind(), note.key(), note.detail(), List.of()))
          .allMatch(reader)) {
        return;
      }
    }
    if (isJournalled()) {
      site.journal()
          .changes(
              detail.run().id(),
              row -> reader.test(new Item(row.table(), row.kind(), row.key(), "", row.cells())));
    }
  }

  /** Without the examples of what the journal has in full. */
  private Stream<RowNote> notes(Outcome step) {
    Set<Kind> changes = Set.of(Kind.INSERT, Kind.UPDATE, Kind.DELETE);
    return step.rows().stream()
        .filter(note -> step.pushed() || !isJournalled() || !changes.contains(note.kind()));
  }

  private static long counted(Outcome step, Kind kind) {
    return switch (kind) {
      case INSERT -> step.inserted();
      case UPDATE -> step.updated();
      case DELETE -> step.deleted();
      case DUPLICATE -> step.duplicates();
      case BAD -> step.skipped();
      case LINK -> step.linked();
      case SEND -> step.sent();
      case DRIFT -> step.drift().size();
      case CONFLICT, LOST -> step.rows().stream().filter(note -> note.kind() == kind).count();
    };
  }
}
