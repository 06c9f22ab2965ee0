package rds.protocol;

/**
 * The protocol's words for confirming that rows are stored. A responder keeps the rows that a
 * task's {@code RunSQL} has marked, and sends them again, until their receipt comes back.
 */
public final class Receipt {
  /** The attribute of a {@code Response} that holds the receipt. */
  public static final String ATTRIBUTE = "receipt";

  /** The header of the POST that gives it back. */
  public static final String HEADER = "RDS-Stored";

  private Receipt() {}
}
