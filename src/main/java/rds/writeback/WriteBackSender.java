package rds.writeback;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.Names;
import rds.Progress;
import rds.database.Database;
import rds.database.Session;
import rds.merge.WriteTransaction;
import rds.merge.ids.SourceIds;
import rds.merge.outcome.Outcome;
import rds.merge.outcome.RowNote;
import rds.merge.outcome.StepCounts;
import rds.merge.plan.MappedColumn;
import rds.merge.record.Recorder;
import rds.protocol.Dataset;
import rds.spill.ScratchSpace;
import rds.task.PullStep;
import rds.value.Column;
import rds.value.Row;
import rds.value.ValueType;

/** Takes one step's new rows to the source, and brings their keys back. */
final class WriteBackSender {
  private final NewRows rows;
  private final PullStep step;
  private final WriteBackContext context;
  private final Database database;

  /** By local id: rows that the source refused, and rows that refer to one that it lacks. */
  private final Map<String, String> refused = new LinkedHashMap<>();

  private final Map<String, String> waiting = new LinkedHashMap<>();
  private final SendNotes notes = new SendNotes();
  private final WriteBackEndpoint endpoint;
  private long sent;
  private long unconfirmed;

  WriteBackSender(NewRows rows, WriteBackContext context, WriteBackEndpoint endpoint) {
    this.rows = rows;
    this.step = rows.step();
    this.context = context;
    this.database = context.database();
    this.endpoint = endpoint;
  }

  /**
   * Asks what became of the rows in the outbox. It sends only their receipts, since a row may have
   * been edited since, so that it is no longer meant to leave.
   */
  void settle() {
    List<Outbox.Entry> open;
    List<Outbox.Entry> stale;
    Set<String> unkeyed;
    boolean any;
    try (Session session = database.session()) {
      any = rows.exist(session);
      List<Outbox.Entry> all = outbox(session).entries();
      // The source's URL may have changed, so this step's rows count wherever they were sent.
      Set<String> own = all.isEmpty() ? Set.of() : rows.ids(session, true);
      open =
          all.stream()
              .filter(entry -> entry.sameSource() || own.contains(entry.localId()))
              .toList();
      unkeyed = all.isEmpty() ? Set.of() : rows.ids(session, false);
      // An entry for another URL is of no more use once its row is deleted or has its key.
      stale =
          all.stream()
              .filter(entry -> !entry.sameSource() && !unkeyed.contains(entry.localId()))
              .toList();
    }
    if (!stale.isEmpty() && context.commits()) {
      try (WriteTransaction transaction = WriteTransaction.open(database, context.lock())) {
        transaction.beginWriting();
        outbox(transaction.session()).remove(stale);
        transaction.commit();
      }
    }
    if (any) {
      // A missing grant should fail the run before it changes anything.
      endpoint.offer();
    }
    for (int from = 0; from < open.size() && context.commits(); from += WriteBackBatch.MOST_ROWS) {
      List<Outbox.Entry> some =
          open.subList(from, Math.min(from + WriteBackBatch.MOST_ROWS, open.size()));
      link(
          some,
          endpoint.settle(some.stream().map(Outbox.Entry::receipt).toList()),
          unkeyed::contains);
    }
  }

  void check(Session session) {
    if (!context.commits()) {
      preview(session);
    } else if (outbox(session).entries().stream().anyMatch(Outbox.Entry::sameSource)) {
      throw Failure.passing(
          "Rows of %s are on their way to the source, and would come back twice. Run the task again, without --from."
              .formatted(rows.table().label()),
          null);
    }
  }

  private void preview(Session session) {
    if (endpoint.wasAsked()) {
      List<MappedColumn> fields = rows.fields(endpoint.offer(), session, context.contents());
      rows.read(
          session,
          fields,
          row -> {
            if (sent++ < StepCounts.EXAMPLES) {
              String values =
                  IntStream.range(0, fields.size())
                      .mapToObj(i -> StepCounts.value(fields.get(i).column(), row, i + 1))
                      .collect(joining(", "));
              notes.add(RowNote.Kind.SEND, StepCounts.value(rows.id(), row, 0), values);
            }
          });
    }
  }

  /** {@code base} is present in a two-way step. */
  void send(@Nullable BasedInserts base) {
    if (!notes.attempt("new rows", () -> sendAll(base))) {
      unconfirmed = Math.max(unconfirmed, 1);
    }
  }

  private void sendAll(@Nullable BasedInserts base) {
    context.progress().begin("Sending new rows of " + rows.table().label());
    boolean more;
    try (Session session = database.session()) {
      more = rows.exist(session);
    }
    while (more) {
      more = sendBatch(base);
    }
    if (base != null && !refused.isEmpty()) {
      base.hold(rows.id(), refused, notes);
      unconfirmed += refused.size();
      refused.clear();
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
        Stream.concat(notes.notes.stream(), bad).toList());
  }

  /** Whether another batch may have rows. */
  private boolean sendBatch(@Nullable BasedInserts base) {
    Dataset taken = endpoint.offer();
    List<MappedColumn> fields;
    try (Session session = database.session()) {
      fields = rows.fields(taken, session, context.contents());
    }
    List<Column> columns =
        fields.stream()
            .map(field -> new Column(requireNonNull(field.alias()), field.incoming()))
            .toList();
    try (WriteBackBatch batch = new WriteBackBatch(taken.alias(), columns)) {
      boolean full = fill(batch, fields, base);
      if (batch.entries().isEmpty()) {
        return false;
      }
      unconfirmed = batch.entries().size();

      Map<UUID, WriteResult> results = endpoint.post("insert", batch, matchAliases(fields));
      link(batch.entries(), results, id -> true);
      if (base != null) {
        base.confirm(results);
      }
      unconfirmed = 0;
      for (Outbox.Entry entry : batch.entries()) {
        WriteResult result = requireNonNull(results.get(entry.receipt()));
        if (result.key() == null) {
          refused.put(entry.localId(), SendNotes.refused(result.refusal()));
        }
      }
      return full || !waiting.isEmpty();
    }
  }

  /** Whether the batch is full. */
  private boolean fill(
      WriteBackBatch batch, List<MappedColumn> fields, @Nullable BasedInserts base) {
    BooleanSupplier full = () -> batch.isFull() || (base != null && base.isFull());
    try (WriteTransaction transaction = WriteTransaction.open(database, context.lock());
        ScratchSpace scratch = new ScratchSpace(context.scratch())) {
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
            if (full.getAsBoolean() || refused.containsKey(id) || underWay.contains(id)) {
              return;
            }
            int unknown = ids.translate(row, 1, fields.size(), values);
            if (base != null && base.isHeldBack(id)) {
              waiting.put(id, "not sent: it waits for a conflict of the row that it refers to");
            } else if (unknown < 0) {
              Outbox.Entry entry = new Outbox.Entry(id);
              batch.add(entry, values);
              if (base != null) {
                base.add(entry.receipt(), fields, values);
              }
            } else {
              waiting.put(
                  id,
                  SendNotes.unknown(
                      StepCounts.value(fields.get(unknown).column(), row, unknown + 1)));
            }
          });
      outbox.add(batch.entries());
      if (base != null) {
        base.store(session);
      }
      transaction.commit();
      return full.getAsBoolean();
    }
  }

  /** Links are journalled apart from the run: undoing them with it would send their rows again. */
  private void link(
      List<Outbox.Entry> entries, Map<UUID, WriteResult> results, Predicate<String> unkeyed) {
    Map<String, String> keys = new LinkedHashMap<>();
    for (Outbox.Entry entry : entries) {
      String key = requireNonNull(results.get(entry.receipt())).key();
      if (key != null && unkeyed.test(entry.localId())) {
        keys.put(entry.localId(), key);
      }
    }
    ValueType type = endpoint.offer().columns().get(0).type();
    Function<Recorder, List<Outcome>> work =
        recorder -> {
          try (WriteTransaction transaction =
              WriteTransaction.open(database, context.lock(), recorder, new Progress())) {
            List<Outcome> linked = rows.link(transaction, keys, type);
            outbox(transaction.session()).remove(entries);
            transaction.commit();
            return linked;
          }
        };
    if (keys.isEmpty()) {
      var unused = work.apply(Recorder.NONE);
    } else {
      String name = "keys of rows sent from " + rows.table().name();
      context
          .history()
          .enterWriteBack(name, "write-back", context.task().database(), new Progress(), work);
    }
    sent += keys.size();
  }

  private Outbox outbox(Session session) {
    return new Outbox(session, rows, step.feed().url());
  }

  /** The {@code MatchOn} columns by their names at the source; empty for one that is not sent. */
  private List<String> matchAliases(List<MappedColumn> fields) {
    return step.ownIds().matchOn().stream()
        .map(name -> Names.find(name, fields, field -> field.column().name()))
        .map(field -> field.map(MappedColumn::alias).orElse(""))
        .toList();
  }
}
