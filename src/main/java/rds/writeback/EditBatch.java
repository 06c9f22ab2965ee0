package rds.writeback;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import rds.merge.base.Edit;
import rds.merge.base.PackedValues;

/** Edits that leave together, each under its receipt. */
final class EditBatch {
  private static final int MOST_EDITS = 20_000;

  /** The batch is stored as one value, which MySQL's packets must hold. */
  private static final int FULL_BYTES = 1 << 22;

  final Map<UUID, Edit> edits = new LinkedHashMap<>();
  private long bytes;

  void add(UUID receipt, Edit edit) {
    edits.put(receipt, edit);
    bytes += edit.addTo(new PackedValues()).size();
  }

  boolean isFull() {
    return edits.size() >= MOST_EDITS || bytes >= FULL_BYTES;
  }
}
