package rds.request.fetch;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import rds.Failure;
import rds.Threads;
import rds.capture.Fingerprints;
import rds.database.Session;
import rds.database.SqlErrors;
import rds.database.schema.Table;
import rds.request.context.RunContext;
import rds.source.SourceQuery;
import rds.task.ServeStep;
import rds.value.Row;

/**
 * One snapshot of a database that {@code From} names. Its errors say that they are the source's.
 */
final class LocalSource implements AutoCloseable {
  private final RunContext context;
  private final String database;
  private final Session session;
  private final Runnable cancel;
  private boolean closed;

  LocalSource(RunContext context, String database) {
    this.context = context;
    this.database = database;
    this.session = context.databases().source(database).session();
    this.cancel = session::cancel;
    context.progress().onStop(cancel);
  }

  /** Begins the snapshot, and gives the steps' queries by their aliases. */
  Map<String, SourceQuery> open(List<ServeStep> steps) {
    Map<String, SourceQuery> queries = new LinkedHashMap<>();
    String what = "the tables";
    try {
      session.dialect().beginSnapshot(false);
      List<Table> related = SourceQuery.relatedTables(session, steps, context.contents());
      for (ServeStep step : steps) {
        what = name(step.rowAlias());
        context.progress().advance(0);
        queries.put(
            step.rowAlias(),
            Fingerprints.offered(
                step,
                SourceQuery.open(session, step, context.contents(), Map.of(), related)
                    .maskedBy(context.databases())));
      }
      return queries;
    } catch (DataAccessException e) {
      throw failure(what, e);
    }
  }

  Optional<SourceQuery> answer(ServeStep step, SourceQuery query, String position) {
    try {
      return Fingerprints.answer(step, query, context.contents(), position);
    } catch (DataAccessException e) {
      throw failure(name(step.rowAlias()), e);
    }
  }

  /** Whether reading it may keep others from committing. */
  boolean holdsUpWriters() {
    return session.dialect().writerLocksAll();
  }

  /** What the consumer throws comes out as it is. */
  void scan(SourceQuery query, Consumer<Row> consumer) {
    Draining draining = new Draining(consumer);
    try {
      query.read(draining);
    } catch (DataAccessException e) {
      throw failure(name(query.dataset().alias()), e);
    }
    if (draining.thrown != null) {
      throw draining.thrown;
    }
  }

  /** Scans on another thread, while this one does other work. */
  void scanAlongside(SourceQuery query, Consumer<Row> consumer, Runnable work) {
    CompletableFuture<Boolean> scan =
        Threads.start(
            "rds-source",
            () -> {
              scan(query, consumer);
              return true;
            });
    try {
      work.run();
    } catch (RuntimeException | Error e) {
      session.cancel();
      scan.exceptionally(error -> false).join();
      throw e;
    }
    Threads.join(scan);
  }

  /** Throws if a table that has been read did not show the rows of the snapshot. */
  void check() {
    try {
      if (!closed) {
        session.dialect().checkSnapshot();
      }
    } catch (DataAccessException e) {
      throw failure("the tables", e);
    }
  }

  @Override
  public void close() {
    closed = true;
    context.progress().forget(cancel);
    session.close();
  }

  /** The alias of a step with its own query has that query after a line break. */
  static String name(String alias) {
    return alias.lines().findFirst().orElse("");
  }

  private Failure failure(String what, DataAccessException e) {
    return SqlErrors.failure("Reading %s from %s failed".formatted(what, database), e);
  }

  /**
   * Rows that the target refuses are read again. Breaking off a query could end the snapshot, so
   * the rest of them are first read and dropped.
   */
  private static final class Draining implements Consumer<Row> {
    private final Consumer<Row> consumer;
    private @Nullable RuntimeException thrown;

    Draining(Consumer<Row> consumer) {
      this.consumer = consumer;
    }

    @Override
    public void accept(Row row) {
      try {
        if (thrown == null) {
          consumer.accept(row);
        }
      } catch (Failure e) {
        throw e;
      } catch (RuntimeException e) {
        thrown = e;
      }
    }
  }
}
