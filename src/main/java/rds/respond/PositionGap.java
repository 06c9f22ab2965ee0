package rds.respond;

import java.util.List;

/** A position cannot be answered from. That is no fault: the caller goes on to compare. */
final class PositionGap extends RuntimeException {
  private static final long serialVersionUID = 1;

  final transient List<String> aliases;

  PositionGap(List<String> aliases) {
    super(
        "The changes since that position are not known. Compare, or ask for all rows.",
        null,
        false,
        false);
    this.aliases = aliases;
  }
}
