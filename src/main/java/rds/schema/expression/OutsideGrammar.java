package rds.schema.expression;

/** Ends the reading or writing of an expression that has no place in the grammar. */
final class OutsideGrammar extends RuntimeException {
  private static final long serialVersionUID = 1;

  OutsideGrammar() {
    super(null, null, false, false);
  }
}
