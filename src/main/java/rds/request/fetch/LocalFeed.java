package rds.request.fetch;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import rds.capture.Fingerprints;
import rds.compare.HashedRows;
import rds.compare.KeySet;
import rds.compare.RowHasher;
import rds.feed.Feed;
import rds.protocol.Dataset;
import rds.protocol.RowSink;
import rds.protocol.RowsRequest;
import rds.request.context.RunContext;
import rds.request.select.Comparison;
import rds.source.SourceQuery;
import rds.spill.Spool;
import rds.task.PullStep;
import rds.task.ServeStep;
import rds.value.ByteSearch;
import rds.value.Row;

/**
 * Rows from one of the site's own databases. They go from driver to driver, and are kept on disk
 * only to be compared, or where the source must be released before they are stored.
 */
final class LocalFeed implements Feed {
  private final RunContext context;
  private final LocalSource source;
  private final Spool spool;

  // Each by the alias of its dataset.
  private Map<String, SourceQuery> queries = Map.of();
  private final Map<String, SourceQuery> spooled = new HashMap<>();

  /** How many more differing keys may be held in memory. Past that, whole tables are read. */
  private int room = RowsRequest.MOST;

  LocalFeed(RunContext context, String database) {
    this.context = context;
    this.source = new LocalSource(context, database);
    this.spool = new Spool(context.scratch());
  }

  /** Begins the snapshot that these steps share. */
  void open(List<PullStep> steps) {
    queries =
        source.open(steps.stream().map(step -> requireNonNull(step.feed().from()).rows()).toList());
  }

  /** See {@link Fingerprints#answer}. False if the table has changed. */
  boolean answer(PullStep step, String position) {
    ServeStep rows = requireNonNull(step.feed().from()).rows();
    Optional<SourceQuery> answer = source.answer(rows, query(rows.rowAlias()), position);
    answer.ifPresent(query -> queries.put(rows.rowAlias(), query));
    return answer.isPresent();
  }

  /** Compares the two tables, and keeps the source's rows that differ. */
  void compare(Comparison comparison) {
    RowsRequest.Selection selection = comparison.wantDigest().selection();
    SourceQuery query = query(selection.alias()).only(selection.columns()).orElseThrow();
    RowHasher hasher =
        RowHasher.ofSource(requireNonNull(selection.recipe()), query.dataset().columns());
    try (HashedRows rows = new HashedRows(context.scratch())) {
      source.scanAlongside(
          query,
          row -> {
            hasher.hash(row);
            rows.add(row, hasher.key(), hasher.weight());
          },
          comparison::scan);
      do {
        comparison.takeDigest(rows.digest(comparison.wantDigest().cells()), room);
      } while (comparison.needsSketch());
      comparison.finish();
      List<Long> keys = comparison.want(selection.alias(), selection.columns()).keys();
      if (keys != null) {
        room -= keys.size();
        keep(query, out -> rows.pick(KeySet.of(keys.stream().mapToLong(Long::longValue)), out));
      }
    }
  }

  /** Called when all comparisons are done. */
  void fetch() {
    if (source.holdsUpWriters() || spooled.size() == queries.size()) {
      await();
    }
  }

  @Override
  public Optional<Dataset> dataset(PullStep step) {
    return Optional.of(query(step.feed().rowAlias()).dataset());
  }

  @Override
  public Optional<Dataset> head(PullStep step) {
    return dataset(step);
  }

  /** Reads all that is left, and releases the source. */
  @Override
  public void await() {
    queries.forEach(
        (alias, query) -> {
          if (!spooled.containsKey(alias)) {
            context.progress().begin("Reading " + LocalSource.name(alias));
            keep(query, out -> source.scan(query, out));
          }
        });
    source.check();
    source.close();
  }

  @Override
  public void read(List<RowSink> sinks, boolean locksHeld) {
    for (RowSink sink : sinks) {
      SourceQuery query = spooled.getOrDefault(sink.rowAlias(), query(sink.rowAlias()));
      source.scan(query.only(sink.aliases()).orElseThrow(), row -> deliver(row, sink));
      sink.pause();
    }
    source.check();
  }

  @Override
  public void close() {
    source.close();
    spool.close();
  }

  private SourceQuery query(String alias) {
    return requireNonNull(queries.get(alias));
  }

  /** A database that checks no text may hold bytes that are none. */
  private static void deliver(Row row, RowSink sink) {
    for (int i = 0; i < row.size(); i++) {
      if (!ByteSearch.isUtf8(row.bytes(), row.from(i), row.to(i))) {
        sink.refuse(row, i, "is not UTF-8 text at the source");
        return;
      }
    }
    sink.accept(row);
  }

  private void keep(SourceQuery query, Consumer<Consumer<Row>> rows) {
    long start = spool.size();
    rows.accept(spool::add);
    long end = spool.size();
    spooled.put(query.dataset().alias(), query.giving(out -> spool.forEach(start, end, out)));
  }
}
