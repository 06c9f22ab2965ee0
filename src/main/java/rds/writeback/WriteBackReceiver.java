package rds.writeback;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.dao.DataAccessException;
import rds.Failure;
import rds.Progress;
import rds.Threads;
import rds.database.Database;
import rds.database.Databases;
import rds.database.Session;
import rds.database.SqlErrors;
import rds.merge.WriteTransaction;
import rds.merge.outcome.Outcome;
import rds.merge.record.Recorder;
import rds.protocol.Dataset;
import rds.protocol.ResponseDocument;
import rds.protocol.TaskDescription;
import rds.protocol.XmlCursor;
import rds.protocol.XmlOutput;
import rds.remote.Download;
import rds.respond.BadCall;
import rds.respond.Call;
import rds.respond.CallOutcome;
import rds.source.SourceQuery;
import rds.spill.ScratchSpace;
import rds.spill.Spool;
import rds.task.Contents;
import rds.task.ServeStep;
import rds.value.Column;
import rds.value.Row;

/** Answers one request of a write-back. */
public record WriteBackReceiver(
    Call call, Databases databases, Contents contents, WriteBackHistory history, Path scratch) {

  public CallOutcome answer(String action, XmlOutput out) {
    if (action.equals("offer")) {
      try (Session session = database().session()) {
        new TaskDescription(steps().flatMap(step -> table(session, step).offers()).toList(), false)
            .write(call.name(), out);
      }
      return CallOutcome.NO_ROWS;
    }
    if (!Set.of("insert", "edit", "settle").contains(action)) {
      throw new BadCall(400, WriteBackBatch.HEADER + " is push, offer, insert, edit or settle.");
    }
    try (Spool rows = new Spool(scratch)) {
      Set<UUID> receipts = new LinkedHashSet<>();
      Dataset sent = read(receipts, rows);
      ServeStep step =
          steps()
              .filter(each -> each.rowAlias().equals(sent.alias()))
              .findFirst()
              .orElseThrow(() -> new BadCall(403, "This task takes no new rows of that name."));
      List<Column> columns = sent.columns().stream().skip(1).toList();
      List<UUID> all = List.copyOf(receipts);
      Supplier<List<WriteResult>> work =
          () ->
              switch (action) {
                case "settle" -> settle(step, all);
                case "edit" -> edit(step, columns, all, rows);
                default -> insert(step, columns, all, rows);
              };
      WriteResult.write(whileAlive(out, work), call.name(), out);
      return new CallOutcome(all.size(), true, null);
    }
  }

  /** All rows are on disk before the first lock is taken. */
  private Dataset read(Set<UUID> receipts, Spool rows) {
    List<Download> body = new ArrayList<>();
    try {
      Download.receive(requireNonNull(call.body()), call.origin(), scratch, body::add);
      List<String> aliases = steps().map(ServeStep::rowAlias).toList();
      List<Dataset> heads = parse(body.get(0), in -> ResponseDocument.datasets(in, aliases));
      if (heads.size() != 1) {
        throw Failure.wrong("Send one <Rows> at a time.");
      }
      BiConsumer<UUID, Row> keep =
          (receipt, row) -> {
            if (!receipts.add(receipt) || receipts.size() > WriteBackBatch.MOST_ROWS) {
              throw Failure.wrong(
                  "Send at most %,d rows at a time, each with a receipt of its own."
                      .formatted(WriteBackBatch.MOST_ROWS));
            }
            rows.add(row);
          };
      return parse(body.get(0), in -> WriteBackBatch.read(in, heads.get(0), keep));
    } catch (Failure e) {
      throw new BadCall(400, e.getMessage());
    } finally {
      body.forEach(Download::close);
    }
  }

  private List<WriteResult> settle(ServeStep step, List<UUID> receipts) {
    try (WriteTransaction transaction = WriteTransaction.open(database(), lock(step))) {
      transaction.beginDdl();
      List<WriteResult> results =
          inserts(transaction.session(), step).settle(transaction, receipts);
      transaction.commit();
      return results;
    }
  }

  private List<WriteResult> insert(
      ServeStep step, List<Column> columns, List<UUID> receipts, Spool rows) {
    List<String> match = match();
    try (Session session = database().session()) {
      WritableTable table = table(session, step);
      if (!table.takesUnkeyed()) {
        throw new BadCall(403, "This task takes no new rows of that name.");
      }
      Optional<String> forbidden = new SourceInserts(table, account()).forbidden(columns);
      if (forbidden.isPresent()) {
        throw new BadCall(
            403, "This task does not let you fill \"%s\".".formatted(forbidden.get()));
      }
    }
    if (columns.isEmpty()
        || columns.stream().map(Column::name).distinct().count() < columns.size()) {
      throw new BadCall(400, "After the receipt, send at least one column, and each once.");
    }
    return journalled(
        step,
        transaction ->
            inserts(transaction.session(), step)
                .insert(transaction, columns, receipts, rows, match));
  }

  private List<WriteResult> edit(
      ServeStep step, List<Column> columns, List<UUID> receipts, Spool rows) {
    CallerEdits edits;
    try (Session session = database().session()) {
      edits = new CallerEdits(columns, table(session, step));
    }
    try (ScratchSpace space = new ScratchSpace(scratch)) {
      return journalled(
          step,
          transaction ->
              new SourceEdits(table(transaction.session(), step), edits, receipts, rows, space)
                  .apply(transaction, account()));
    }
  }

  /** Does the writing, from its DDL phase on, as a run in the site's history. */
  private List<WriteResult> journalled(
      ServeStep step, Function<WriteTransaction, WriteBackDone> writing) {
    List<WriteResult> results = new ArrayList<>();
    Progress progress = new Progress();
    Function<Recorder, List<Outcome>> work =
        recorder -> {
          try (WriteTransaction transaction =
              WriteTransaction.open(database(), lock(step), recorder, progress)) {
            transaction.beginDdl();
            WriteBackDone done = writing.apply(transaction);
            transaction.commit();
            results.addAll(done.results());
            return List.of(done.outcome());
          } catch (DataAccessException e) {
            throw SqlErrors.failure("Writing a caller's rows failed in the database", e);
          }
        };
    String name = call.name() + " from " + account();
    history.enterWriteBack(name, account(), call.task().database(), progress, work);
    return results;
  }

  private List<String> match() {
    try {
      return Stream.of(
              requireNonNullElse(call.headers().apply(WriteBackBatch.MATCH), "").split(",", -1))
          .filter(name -> !name.isEmpty())
          .map(name -> URLDecoder.decode(name, UTF_8))
          .toList();
    } catch (IllegalArgumentException e) {
      throw new BadCall(
          400, WriteBackBatch.MATCH + " lists percent-encoded names, separated by commas.");
    }
  }

  /**
   * Keeps the connection alive meanwhile. It waits for the work, which reads the spool, even if the
   * caller has gone.
   */
  private static <T> T whileAlive(XmlOutput out, Supplier<T> work) {
    CompletableFuture<T> result = Threads.start("rds-insert", work);
    CompletableFuture<Boolean> ended = result.handle((value, error) -> true);
    try {
      while (!ended
          .copy()
          .completeOnTimeout(false, XmlOutput.KEEP_ALIVE_SECONDS, TimeUnit.SECONDS)
          .join()) {
        out.keepAlive();
      }
    } finally {
      ended.join();
    }
    return Threads.join(result);
  }

  /** Write-backs to one table take turns, so that a receipt is settled after its row has landed. */
  private static long lock(ServeStep step) {
    return requireNonNull(step.allowed()).table().toLowerCase(Locale.ROOT).hashCode();
  }

  private SourceInserts inserts(Session session, ServeStep step) {
    return new SourceInserts(table(session, step), account());
  }

  private WritableTable table(Session session, ServeStep step) {
    SourceQuery source = SourceQuery.open(session, step, contents, call.values());
    return new WritableTable(session, step, contents, source.maskedBy(databases));
  }

  private Stream<ServeStep> steps() {
    return call.task().serves().stream().filter(step -> step.allowed() != null);
  }

  private Database database() {
    return databases.named(call.task().database());
  }

  private String account() {
    return requireNonNull(call.account());
  }

  private static <T> T parse(Download body, XmlCursor.Reading<T> reading) {
    return XmlCursor.read(body.open(), null, "the request", reading);
  }
}
