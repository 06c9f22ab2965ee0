package rds.merge.twoway;

import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import rds.capture.triggers.LoggedChanges;
import rds.database.Session;
import rds.merge.base.BaseHead;
import rds.merge.base.BaseTable;
import rds.merge.base.PackedValues;
import rds.merge.base.RowValues;
import rds.merge.plan.MergeTarget;
import rds.merge.plan.SqlText;
import rds.spill.BlobMap;
import rds.spill.LongMap;
import rds.spill.ScratchSpace;

/**
 * Finds the local rows that may have been edited: from the table's change log, or else, and as
 * often as the step compares all rows, by a scan.
 */
record LocalEdits(
    Session session, TwoWayStep step, MergeTarget target, BaseTable base, ScratchSpace scratch) {

  /**
   * Adds them to the candidates, and gives the head that says so.
   *
   * @param hashes those of the base, if they have been read
   */
  BaseHead addTo(Candidates candidates, BaseHead head, @Nullable LongMap hashes) {
    LoggedChanges log = step.log();
    String criteria = String.valueOf(target.criteria());
    // A log knows nothing of other tables, and criteria that have changed cover other rows.
    String prefix = Long.toHexString(BaseHead.hash(criteria)) + " ";
    boolean follows = log != null && !SqlText.names(criteria, "SELECT");
    String position = log != null && follows ? prefix + log.position() : null;
    Instant now = Instant.now();
    Optional<String> since =
        Optional.ofNullable(head.logPosition())
            .filter(stored -> follows && stored.startsWith(prefix))
            .filter(any -> !head.scanned().isAfter(now))
            .filter(any -> head.scanned().plus(step.step().compareEvery()).isAfter(now))
            .map(stored -> stored.substring(prefix.length()));
    BlobMap keys = new BlobMap(scratch);
    if (log != null
        && since.isPresent()
        && log.readKeys(
            session,
            since.get(),
            target.table(),
            target.key(),
            key ->
                keys.put(
                    head.layout().id(key), PackedValues.of(RowValues.of(key.size(), key::text))))) {
      candidates.addLogged(keys, base);
      return head.at(position, head.scanned());
    }
    candidates.addScanned(hashes != null ? hashes : base.hashes((id, any) -> {}, scratch), base);
    return head.at(position, position == null ? head.scanned() : now);
  }
}
