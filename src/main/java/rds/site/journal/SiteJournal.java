package rds.site.journal;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.springframework.dao.DataAccessException;
import rds.Failure;
import rds.journal.Archive;
import rds.journal.Journal;
import rds.journal.JournalEntry;
import rds.journal.Recording;
import rds.journal.RowChanges;
import rds.journal.RunOrigin;
import rds.merge.record.Recorder;
import rds.request.Report;
import rds.site.store.Locks;
import rds.site.store.Settings;
import rds.site.store.Store;

/** A site's journal. A killed run leaves a draft, which is settled by asking its database. */
public final class SiteJournal {
  private final Store store;
  private final Settings settings;
  private final Locks locks;
  public final DatabaseOrigins origins;
  public final Archive archive;
  public final Journal journal;

  public SiteJournal(
      Store store, Settings settings, Locks locks, DatabaseOrigins origins, Archive large) {
    this.store = store;
    this.settings = settings;
    this.locks = locks;
    this.origins = origins;
    archive = new SmallEntryArchive(store, large);
    journal = new Journal(archive);
  }

  /** What a run changed, with at most this many rows of each kind for each table. */
  public List<RowChanges.Group> changes(long run, int most) {
    return entry(run).map(entry -> new RowChanges(journal, entry).first(most)).orElse(List.of());
  }

  /** See {@link RowChanges#read}. */
  public void changes(long run, Predicate<RowChanges.Changed> reader) {
    entry(run).ifPresent(entry -> new RowChanges(journal, entry).read(reader));
  }

  /** Settles what killed runs have left, and deletes what is older than the site keeps. */
  public void tidy() {
    settle(run -> true, origin -> true);
    prune();
  }

  public Optional<JournalEntry> entry(long run) {
    settle(draft -> draft == run, origin -> true);
    return journal.entry(run);
  }

  /** Does a run's work with a recorder for it. */
  public Report recorded(long run, Supplier<RunOrigin> origin, Function<Recorder, Report> work) {
    prune();
    if (settings.journalRetention().isEmpty()) {
      return work.apply(Recorder.NONE);
    }
    // Another database may be down, and must not hold this run up.
    settle(draft -> true, other -> other.sameDatabase(origin.get()));
    try (Recording recording = journal.record(run, origin)) {
      return work.apply(recording);
    }
  }

  /** Asks the databases of ended runs whether those committed. */
  public void settle(LongPredicate runs, Predicate<RunOrigin> wanted) {
    eachEnded(
        runs,
        run ->
            journal.settle(
                run, origin -> Optional.of(origin).filter(wanted).flatMap(origins::original)));
  }

  /** Works on each draft whose run has ended. */
  private void eachEnded(LongPredicate runs, LongConsumer work) {
    for (long run : archive.drafts()) {
      Optional<Locks.Held> ended = runs.test(run) ? locks.attempt(run) : Optional.empty();
      try {
        if (ended.isPresent()) {
          work.accept(run);
        }
      } catch (Failure | DataAccessException e) {
        // The draft waits for its database. Undo and replay say so, if they need it.
      } finally {
        ended.ifPresent(Locks.Held::close);
      }
    }
  }

  private void prune() {
    retention().map(Instant.now()::minus).ifPresent(this::prune);
  }

  /** Old drafts are deleted too, since its database may never answer again. */
  private void prune(Instant before) {
    archive.prune(before);
    eachEnded(
        run -> true,
        run -> {
          if (archive
              .draftIndex(run)
              .filter(i -> JournalEntry.time(run, i).isBefore(before))
              .isPresent()) {
            archive.markPruned(run);
            archive.discard(run);
          }
        });
  }

  /** While the journal is off, its entries stay for as long as they would have. */
  private Optional<Duration> retention() {
    Duration last = Duration.ofMillis(store.number("SELECT span FROM journal_retention"));
    Duration span = settings.journalRetention().orElse(last);
    if (!span.equals(last)) {
      store.update("UPDATE journal_retention SET span = ?", span.toMillis());
    }
    return Optional.of(span).filter(any -> !span.isZero());
  }
}
