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

  /** A path from the row, what to call its column, and what the feed says of its type. */
  record FeedValue(String alias, String name, DeclaredType declared) {
    FeedValue(String alias, String name) {
      this(alias, name, DeclaredType.OTHER);
    }

    FeedValue named(String other) {
      return new FeedValue(alias, other, declared);
    }

    /** The same value as a row sees it that lies so many levels further in. */
    FeedValue from(int levels) {
      return new FeedValue("../".repeat(levels) + alias, name, declared);
    }
  }

  int level() {
    return parent == null ? 0 : parent.level() + 1;
  }

  FeedTable top() {
    return parent == null ? this : parent.top();
  }
}
