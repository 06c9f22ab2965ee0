package rds.writeback;

import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.Words;
import rds.merge.base.Edit;

/** What an edit asks of its source, and how the wire says so. */
enum EditAction {
  INSERT,
  UPDATE,
  DELETE;

  /** The column that follows the receipt. */
  static final String COLUMN = "rds_action";

  /** Starts the name of the column with the value that the caller last saw. */
  static final String WAS = "rds_was_";

  /** Stands for the key in the verdict on an edit that was made. */
  static final String APPLIED = "applied";

  static EditAction of(Edit edit) {
    return edit.before() == null ? INSERT : edit.after() == null ? DELETE : UPDATE;
  }

  static Optional<EditAction> named(@Nullable String word) {
    return Stream.of(values()).filter(action -> action.word().equals(word)).findFirst();
  }

  String word() {
    return Words.lower(this);
  }

  /** The element by which a response step allows it. */
  String element() {
    return "<Allow" + Words.heading(word()) + ">";
  }

  /** The name under which a source offers it for these rows. */
  String offered(String alias) {
    return "rds-" + word() + "-" + alias;
  }
}
