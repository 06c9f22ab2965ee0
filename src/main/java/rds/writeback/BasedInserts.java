package rds.writeback;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import rds.database.Session;
import rds.database.schema.TableColumn;
import rds.merge.base.Conflict;
import rds.merge.base.ConflictTable;
import rds.merge.base.Edit;
import rds.merge.base.LocalRows;
import rds.merge.base.RowLayout;
import rds.merge.base.RowValues;
import rds.merge.plan.MappedColumn;
import rds.merge.twoway.Outgoing;
import rds.spill.ScratchSpace;
import rds.value.Row;

/**
 * Enters in a two-way step's base the new rows that go with no key, just as they were sent. Later
 * edits on either side then merge.
 */
final class BasedInserts {
  private final EditLedger ledger;
  private final Outgoing outgoing;
  private final RowLayout layout;
  private final List<MappedColumn> all;
  private EditBatch batch = new EditBatch();
  private long number;

  BasedInserts(EditLedger ledger, Outgoing outgoing) {
    this.ledger = ledger;
    this.outgoing = outgoing;
    Outgoing.Plan plan = outgoing.plan().orElseThrow();
    layout = plan.head().layout();
    all = plan.target().synced();
  }

  boolean isHeldBack(String localId) {
    return outgoing.heldBack().contains(localId);
  }

  boolean isFull() {
    return batch.isFull();
  }

  /** The values are those of the fields that the source takes. */
  void add(UUID receipt, List<MappedColumn> fields, Row values) {
    @Nullable String[] texts = new String[layout.size()];
    for (int i = layout.keys(); i < texts.length; i++) {
      MappedColumn field = all.get(i);
      if (field.alias() == null && field.fallback() != null) {
        texts[i] = field.fallback().get().text();
      }
    }
    for (int i = 0; i < fields.size(); i++) {
      int position = layout.position(fields.get(i).column().name());
      if (position >= layout.keys()) {
        texts[position] = values.text(i);
      }
    }
    batch.add(receipt, new Edit(null, RowValues.of(texts)));
  }

  /** Called in the transaction that fills the outbox. */
  void store(Session session) {
    if (!batch.edits.isEmpty()) {
      number = ledger.add(session, batch);
    }
  }

  /** Holds as conflicts the rows that the source has refused, given why by their local ids. */
  void hold(TableColumn ownId, Map<String, String> refused, SendNotes notes) {
    Outgoing.Plan plan = outgoing.plan().orElseThrow();
    try (ScratchSpace scratch = new ScratchSpace(ledger.context().scratch())) {
      ledger.write(
          session -> {
            Map<Edit, String> edits = new LinkedHashMap<>();
            new LocalRows(session, plan.target(), scratch)
                .unkeyed(
                    ownId,
                    row -> {
                      String why =
                          refused.get(
                              requireNonNull(row.get(0)).substring(RowLayout.LOCAL_ID.length()));
                      if (why != null) {
                        edits.put(new Edit(null, row), why);
                      }
                    });
            ConflictTable.Entries entries =
                new ConflictTable(session, ledger.step()).read(key -> {}, scratch);
            edits.forEach(
                (edit, why) -> notes.hold(entries, plan.head(), edit, Conflict.WHOLE_ROW, why));
            entries.flush();
          });
    }
  }

  void confirm(Map<UUID, WriteResult> results) {
    ledger.confirm(number, batch.edits, results);
    batch = new EditBatch();
  }
}
