package rds.writeback;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.springframework.dao.DataAccessException;
import rds.Failure;
import rds.Names;
import rds.Progress;
import rds.database.Database;
import rds.database.Session;
import rds.database.SqlErrors;
import rds.merge.WriteTransaction;
import rds.merge.ids.SourceIds;
import rds.merge.outcome.Outcome;
import rds.merge.outcome.RowNote;
import rds.merge.outcome.StepCounts;
import rds.merge.plan.MappedColumn;
import rds.merge.record.Recorder;
import rds.protocol.Dataset;
import rds.request.Report;
import rds.request.RequestRun;
import rds.request.RunOptions;
import rds.request.TransactionHistory;
import rds.spill.ScratchSpace;
import rds.task.PullStep;
import rds.value.Column;
import rds.value.Row;
import rds.value.ValueType;

/** Takes one step's new rows to the source, and brings their keys back. */
final class WriteBackSender {
  private final NewRows rows;
  private final PullStep step;
  private final RequestRun.Setting setting;
  private final Database database;
  private final TransactionHistory ledger;

  /** By local id: rows that the source refused, and rows that refer to one that it lacks. */
  private final Map<String, String> refused = new LinkedHashMap<>();

  private final Map<String, String> waiting = new LinkedHashMap<>();
  private final List<RowNote> notes = new ArrayList<>();
  private final WriteBackEndpoint inbox;
  private long sent;
  private long unconfirmed;

  private WriteBackSender(
      NewRows rows, RequestRun.Setting setting, Database database, TransactionHistory ledger) {
    this.rows = rows;
    this.step = rows.step();
    this.setting = setting;
    this.database = database;
    this.ledger = ledger;
    this.inbox = new WriteBackEndpoint(step, setting.wire());
  }

  static Optional<WriteBackSender> of(
      PullStep step, RequestRun.Setting setting, Database database, TransactionHistory ledger) {
    try (Session session = database.session()) {
      return NewRows.of(step, session, setting.contents())
          .map(rows -> new WriteBackSender(rows, setting, database, ledger));
    }
  }

  /** Asks only after receipts, since a row may have been edited to stay private meanwhile. */
  void settle() {
    List<Outbox.Entry> open;
    List<Outbox.Entry> stale;
    Set<String> unkeyed;
    boolean any;
    try (Session session = database.session()) {
      any = rows.exist(session);
      List<Outbox.Entry> all = outbox(session).entries();
      // The source may have moved, so this step's rows are its business wherever they were sent.
      Set<String> own = all.isEmpty() ? Set.of() : rows.ids(session, true);
      open =
          all.stream()
              .filter(entry -> entry.sameSource() || own.contains(entry.localId()))
              .toList();
      unkeyed = all.isEmpty() ? Set.of() : rows.ids(session, false);
      // Nobody will ask after a row that went elsewhere, and is gone or linked since.
      stale =
          all.stream()
              .filter(entry -> !entry.sameSource() && !unkeyed.contains(entry.localId()))
              .toList();
    }
    if (!stale.isEmpty() && setting.options().mode() == RunOptions.Mode.APPLY) {
      try (WriteTransaction transaction = WriteTransaction.open(database, setting.lock())) {
        transaction.beginWriting();
        outbox(transaction.session()).remove(stale);
        transaction.commit();
      }
    }
    if (any) {
      // A missing grant should fail the run before it changes anything.
      inbox.offer();
    }
    for (int from = 0;
        from < open.size() && setting.options().mode() == RunOptions.Mode.APPLY;
        from += WriteBackBatch.MOST_ROWS) {
      try (WriteBackBatch parcel = new WriteBackBatch(inbox.offer().alias(), List.of())) {
        open.subList(from, Math.min(from + WriteBackBatch.MOST_ROWS, open.size()))
            .forEach(entry -> parcel.add(entry, new Row()));
        link(parcel.entries(), inbox.post("settle", parcel, List.of()), unkeyed::contains);
      }
    }
  }

  void requireSettled(Session session) {
    if (outbox(session).entries().stream().anyMatch(Outbox.Entry::sameSource)) {
      throw Failure.passing(
          "Rows of %s are on their way to the source, and would come back twice. Run the task again, without --from."
              .formatted(rows.table().name()),
          null);
    }
  }

  void preview(Session session) {
    if (inbox.wasAsked()) {
      List<MappedColumn> fields = rows.fields(inbox.offer(), session, setting.contents());
      rows.read(
          session,
          fields,
          row -> {
            if (sent++ < StepCounts.EXAMPLES) {
              String values =
                  IntStream.range(0, fields.size())
                      .mapToObj(i -> StepCounts.value(fields.get(i).column(), row, i + 1))
                      .collect(joining(", "));
              notes.add(
                  new RowNote(RowNote.Kind.SEND, StepCounts.value(rows.id(), row, 0), values));
            }
          });
    }
  }

  void send() {
    try {
      setting.progress().begin("Sending new rows of " + rows.table().name());
      boolean more;
      try (Session session = database.session()) {
        more = rows.exist(session);
      }
      while (more) {
        more = sendParcel();
      }
    } catch (DataAccessException e) {
      giveUp(SqlErrors.failure("the database failed", e));
    } catch (Failure e) {
      giveUp(e);
    }
  }

  Outcome addTo(Outcome merged) {
    Stream<RowNote> bad =
        Stream.concat(refused.entrySet().stream(), waiting.entrySet().stream())
            .limit(StepCounts.EXAMPLES)
            .map(
                each ->
                    new RowNote(
                        RowNote.Kind.BAD,
                        StepCounts.value(rows.id(), Row.of(each.getKey()), 0),
                        each.getValue()));
    return merged.sending(
        sent,
        refused.size() + waiting.size() + unconfirmed,
        Stream.concat(notes.stream(), bad).toList());
  }

  private void giveUp(Failure failure) {
    unconfirmed = Math.max(unconfirmed, 1);
    notes.add(
        new RowNote(
            RowNote.Kind.BAD,
            "new rows",
            "left for the next run, which will not send any twice. " + failure.getMessage()));
  }

  /** Whether another parcel may have rows. */
  private boolean sendParcel() {
    Dataset taken = inbox.offer();
    List<MappedColumn> fields;
    try (Session session = database.session()) {
      fields = rows.fields(taken, session, setting.contents());
    }
    try (WriteBackBatch parcel =
        new WriteBackBatch(
            taken.alias(),
            fields.stream()
                .map(field -> new Column(requireNonNull(field.alias()), field.incoming()))
                .toList())) {
      pack(parcel, fields);
      if (parcel.entries().isEmpty()) {
        return false;
      }
      boolean full = parcel.isFull();
      unconfirmed = parcel.entries().size();
      List<String> match =
          step.ownIds().matchOn().stream()
              .map(
                  name ->
                      Names.find(name, fields, field -> field.column().name())
                          .map(MappedColumn::alias)
                          .orElse(""))
              .toList();
      Map<UUID, InsertResult> verdicts = inbox.post("insert", parcel, match);
      link(parcel.entries(), verdicts, id -> true);
      unconfirmed = 0;
      for (Outbox.Entry entry : parcel.entries()) {
        InsertResult verdict = requireNonNull(verdicts.get(entry.receipt()));
        if (verdict.key() == null) {
          refused.put(entry.localId(), "the source refused it: " + verdict.refusal());
        }
      }
      return full || !waiting.isEmpty();
    }
  }

  private void pack(WriteBackBatch parcel, List<MappedColumn> fields) {
    try (WriteTransaction transaction = WriteTransaction.open(database, setting.lock());
        ScratchSpace scratch = new ScratchSpace(setting.scratch())) {
      Session session = transaction.session();
      Outbox outbox = outbox(session);
      transaction.beginDdl();
      outbox.create();
      transaction.beginWriting();
      Set<String> underWay =
          outbox.entries().stream().map(Outbox.Entry::localId).collect(Collectors.toSet());
      SourceIds ids = new SourceIds(session, fields, scratch);
      Row values = new Row();
      waiting.clear();
      rows.read(
          session,
          fields,
          row -> {
            String id = requireNonNull(row.text(0));
            if (parcel.isFull() || refused.containsKey(id) || underWay.contains(id)) {
              return;
            }
            int unknown = ids.translate(row, 1, fields.size(), values);
            if (unknown < 0) {
              parcel.add(new Outbox.Entry(id), values);
            } else {
              waiting.put(
                  id,
                  "not sent: %s is a row that the source does not have"
                      .formatted(StepCounts.value(fields.get(unknown).column(), row, unknown + 1)));
            }
          });
      outbox.add(parcel.entries());
      transaction.commit();
    }
  }

  /** Links are journalled apart from the run: undoing them with it would send their rows again. */
  private void link(
      List<Outbox.Entry> entries, Map<UUID, InsertResult> verdicts, Predicate<String> unkeyed) {
    Map<String, String> keys = new LinkedHashMap<>();
    for (Outbox.Entry entry : entries) {
      String key = requireNonNull(verdicts.get(entry.receipt())).key();
      if (key != null && unkeyed.test(entry.localId())) {
        keys.put(entry.localId(), key);
      }
    }
    ValueType type = inbox.offer().columns().get(0).type();
    Function<Recorder, Report> work =
        recorder -> {
          try (WriteTransaction transaction =
              WriteTransaction.open(database, setting.lock(), recorder, new Progress())) {
            List<Outcome> linked = rows.link(transaction, keys, type);
            outbox(transaction.session()).remove(entries);
            transaction.commit();
            return new Report(null, 0, 0, linked, List.of());
          }
        };
    TransactionHistory.Title title =
        new TransactionHistory.Title(
            "keys of rows sent from " + rows.table().name(),
            "write-back",
            setting.task().database(),
            RunOptions.APPLY);
    Failure failure =
        (keys.isEmpty() ? TransactionHistory.NONE : ledger)
            .enter(title, new Progress(), work)
            .failure();
    if (failure != null) {
      throw failure;
    }
    sent += keys.size();
  }

  private Outbox outbox(Session session) {
    return new Outbox(session, rows, step.feed().url());
  }
}
