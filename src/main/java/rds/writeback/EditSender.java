package rds.writeback;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.Words;
import rds.capture.PositionTable;
import rds.database.Session;
import rds.merge.base.Conflict;
import rds.merge.base.ConflictTable;
import rds.merge.base.Edit;
import rds.merge.base.LocalRows;
import rds.merge.base.RowLayout;
import rds.merge.base.RowValues;
import rds.merge.outcome.Outcome;
import rds.merge.outcome.RowNote;
import rds.merge.outcome.StepCounts;
import rds.merge.twoway.Outgoing;
import rds.merge.twoway.Permissions;
import rds.spill.ScratchSpace;
import rds.spill.Spool;
import rds.value.Row;

/**
 * Takes to the source the edits that a two-way step's run has found. One that the source refuses is
 * held as a conflict, so that someone can give it up, and each run tries it again.
 */
final class EditSender implements AutoCloseable {
  private static final int SHOWN_CHARACTERS = 60;

  private final WriteBackContext context;
  private final EditLedger ledger;
  private final Outgoing outgoing;
  private final Outgoing.Plan plan;
  private final RowLayout layout;
  private final EditEncoder encoder;
  private final ScratchSpace scratch;
  private final SendNotes notes = new SendNotes();

  /** Those that the next run must look at again, though nothing is wrong with them. */
  private final Outgoing.Edits left;

  private Outgoing.Edits refused;
  private Spool reasons;
  private EditBatch batch = new EditBatch();
  private long sent;
  private boolean stale;

  EditSender(EditLedger ledger, Outgoing outgoing, Permissions permissions) {
    this.ledger = ledger;
    this.outgoing = outgoing;
    context = ledger.context();
    plan = outgoing.plan().orElseThrow();
    layout = plan.head().layout();
    encoder = new EditEncoder(plan.target(), layout, permissions);
    scratch = new ScratchSpace(context.scratch());
    left = new Outgoing.Edits(context.scratch());
    refused = new Outgoing.Edits(context.scratch());
    reasons = scratch.spool();
  }

  /** For a dry run. */
  void preview() {
    Consumer<Edit> note =
        edit -> {
          if (sent++ < StepCounts.EXAMPLES) {
            notes.add(RowNote.Kind.SEND, layout.key(edit.row()), describe(edit));
          }
        };
    outgoing.upserts().forEach(note);
    outgoing.deletes().forEach(note);
  }

  void sendUpserts() {
    send(outgoing.upserts());
  }

  void sendDeletes() {
    send(outgoing.deletes());
  }

  /** A refused row may have needed the room that a later edit has made. */
  void sendRefusedAgain() {
    try (Outgoing.Edits again = refused) {
      refused = new Outgoing.Edits(context.scratch());
      reasons = scratch.spool();
      send(again);
    }
  }

  long sent() {
    return sent;
  }

  /** Stores what is left to do, and how far the table's edits have been found. */
  void finish() {
    if (outgoing.count() == 0) {
      return;
    }
    notes.attempt(
        "edits",
        () ->
            ledger.write(
                session -> {
                  if (left.count() + refused.count() > 0) {
                    hold(session);
                  }
                  if (stale) {
                    // In case the source's log has not told of the change.
                    new PositionTable(session).forget(plan.target().table());
                  }
                  plan.head().save(session);
                }));
  }

  Outcome addTo(Outcome merged) {
    return merged.sending(sent, outgoing.count() - sent, notes.notes);
  }

  @Override
  public void close() {
    left.close();
    refused.close();
    scratch.close();
  }

  private void send(Outgoing.Edits edits) {
    if (edits.count() == 0) {
      return;
    }
    notes.attempt(
        "edits",
        () -> {
          context.progress().begin("Sending edits of " + plan.target().table().label());
          try (Outgoing.Edits ready = linked(edits)) {
            ready.forEach(
                edit -> {
                  batch.add(Receipts.issue(System.currentTimeMillis()), edit);
                  if (batch.isFull()) {
                    flush();
                  }
                });
          }
          flush();
        });
  }

  /** The edits whose rows refer only to rows that the source has by now. */
  private Outgoing.Edits linked(Outgoing.Edits edits) {
    Outgoing.Edits ready = new Outgoing.Edits(context.scratch());
    try (Session session = context.database().session()) {
      LocalRows local = new LocalRows(session, plan.target(), scratch);
      edits.forEach(
          edit -> {
            RowValues after = edit.after() == null ? null : local.linked(edit.row(), layout);
            Edit known = new Edit(edit.before(), after);
            int[] unknown =
                encoder.filled(known).filter(i -> layout.isLocalId(known.row(), i)).toArray();
            if (unknown.length == 0) {
              ready.add(known);
            } else {
              leave(edit, SendNotes.unknown(layout.show(known.row(), IntStream.of(unknown))));
            }
          });
    }
    return ready;
  }

  private void flush() {
    EditBatch full = batch;
    batch = new EditBatch();
    if (full.edits.isEmpty()) {
      return;
    }
    long[] number = {0};
    ledger.write(session -> number[0] = ledger.add(session, full));
    Map<UUID, WriteResult> results = ledger.endpoint().edit(full, encoder);
    ledger.confirm(number[0], full.edits, results);
    full.edits.forEach(
        (receipt, edit) -> {
          WriteResult result = requireNonNull(results.get(receipt));
          if (result.key() != null) {
            sent++;
          } else if (result.refusal() != null) {
            refused.add(edit);
            reasons.add(Row.of(result.refusal()));
          } else {
            stale = true;
            leave(edit, "it has just changed at the source, so the next run will merge it");
          }
        });
  }

  private void leave(Edit edit, String why) {
    left.add(edit);
    notes.add(RowNote.Kind.BAD, layout.key(edit.row()), why);
  }

  private void hold(Session session) {
    long step = plan.head().step();
    ConflictTable.Entries held = new ConflictTable(session, step).read(key -> {}, scratch);
    left.forEach(edit -> held.revisit(layout.id(edit.row()), edit.row().first(layout.keys())));

    Spool.Cursor cursor = reasons.from(0);
    Row reason = new Row();
    refused.forEach(
        edit -> {
          cursor.next(reason);

          IntStream columns =
              EditAction.of(edit) == EditAction.UPDATE
                  ? encoder.filled(edit)
                  : IntStream.of(Conflict.WHOLE_ROW);
          String why = SendNotes.refused(reason.text(0));
          columns.forEach(column -> notes.hold(held, plan.head(), edit, column, why));
        });
    held.flush();
  }

  private String describe(Edit edit) {
    RowValues before = edit.before();
    Stream<String> values =
        encoder
            .filled(edit)
            .mapToObj(
                i ->
                    layout.name(i)
                        + "="
                        + (before == null ? "" : brief(i, before.get(i)) + " -> ")
                        + brief(i, edit.row().get(i)));
    return (EditAction.of(edit).word() + " " + values.collect(joining(", "))).strip();
  }

  private String brief(int column, @Nullable String text) {
    return layout.literal(column, text == null ? null : Words.brief(text, SHOWN_CHARACTERS));
  }
}
