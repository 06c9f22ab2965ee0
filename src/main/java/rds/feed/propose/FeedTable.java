package rds.feed.propose;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A kind of record in a feed, which gets a table.
 *
 * @param parent the table whose records these stand in
 * @param groups the repeated elements around them, below the parent, that have no table themselves
 * @param values those of the groups, then the records' own
 */
record FeedTable(
    ElementKind rows,
    @Nullable FeedTable parent,
    List<ElementKind> groups,
    List<FeedValue> values) {

  /** A path from the row, and what to call its column. */
  record FeedValue(String alias, String name) {
    /** The same value as a row sees it that lies so many levels further in. */
    FeedValue from(int levels) {
      return new FeedValue("../".repeat(levels) + alias, name);
    }
  }

  int level() {
    return parent == null ? 0 : parent.level() + 1;
  }

  FeedTable top() {
    return parent == null ? this : parent.top();
  }
}
