package rds.merge.ids;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import rds.database.Session;
import rds.merge.plan.IdMap;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.ResolvedLookup;
import rds.spill.ScratchSpace;
import rds.value.Row;

/** Turns local rows back into the source's terms, where their fields have a {@code Lookup}. */
public final class SourceIds {
  /** Starts a value that no source can send, since it is not UTF-8. */
  private static final byte[] UNKNOWN = {(byte) 0xFF};

  private final Session session;
  private final ScratchSpace scratch;
  private final Map<ResolvedLookup, IdMap> read = new HashMap<>();
  private final @Nullable IdMap[] byField;

  public SourceIds(Session session, List<MappedColumn> fields, ScratchSpace scratch) {
    this.scratch = scratch;
    this.session = session;
    byField = new IdMap[fields.size()];
    for (int i = 0; i < byField.length; i++) {
      ResolvedLookup lookup = fields.get(i).lookup();
      if (lookup != null) {
        byField[i] =
            read.computeIfAbsent(lookup, any -> lookup.read(session, scratch))
                .inverted(lookup.stored());
      }
    }
  }

  public boolean translates() {
    return !read.isEmpty();
  }

  /** Fills {@code out} with so many fields. Gives the first whose row the source lacks, or -1. */
  public int translate(Row row, int first, int fields, Row out) {
    int unknown = -1;
    out.clear();
    for (int i = 0; i < fields; i++) {
      IdMap ids = byField[i];
      int entry = ids == null || !row.hasValue(first + i) ? -1 : ids.find(row, first + i);
      if (ids == null || !row.hasValue(first + i)) {
        out.add(row, first + i);
      } else if (entry >= 0 && !ids.isAmbiguous(entry)) {
        ids.addValueTo(entry, out);
      } else {
        out.add(UNKNOWN, 0, 1);
        out.add(row, first + i);
        out.joinLast();
        unknown = unknown < 0 ? i : unknown;
      }
    }
    return unknown;
  }

  /** Whether a translated value stands for a row that the source lacks. */
  public static boolean isUnknown(Row row, int index) {
    return row.from(index) < row.to(index) && row.bytes()[row.from(index)] == UNKNOWN[0];
  }

  /** Whether the source's ids still lead where they did when this was made. */
  public boolean stillHold() {
    return read.entrySet().stream()
        .allMatch(each -> each.getValue().isKeptBy(each.getKey().read(session, scratch)));
  }
}
