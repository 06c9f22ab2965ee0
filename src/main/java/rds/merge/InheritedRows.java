package rds.merge;

import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import rds.database.Join;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.MergeTarget;
import rds.merge.stage.Stage;

/**
 * Finds the incoming rows of a table that an inheriting table already holds. A source's query of a
 * parent gives their rows too, and does not say whose each is.
 *
 * @param own a condition for the rows that are left to no other step
 */
record InheritedRows(Stage stage, String own) {
  /** Every value must agree, since both tables may each have a row with one key. */
  BitSet among(BitSet rows) {
    MergeTarget target = stage.target;
    Join pairs = stage.joinIgnoringCriteria(rows).and("NOT (" + own + ")");
    List<MappedColumn> fields = target.synced();
    for (int i = target.keys(); i < fields.size(); i++) {
      var column = fields.get(i).column();
      Optional<String> differs =
          stage
              .session
              .dialect()
              .differs(column.type(), target.qualified(column), stage.incoming(i));
      pairs = differs.isPresent() ? pairs.and("NOT (" + differs.get() + ")") : pairs;
    }
    return stage.numbers(pairs);
  }
}
