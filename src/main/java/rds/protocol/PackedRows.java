package rds.protocol;

/**
 * The protocol's words for packed rows. A packed document is {@link #MAGIC} and then the usual XML,
 * in which each {@code Rows} holds blocks in place of rows. A block is an empty element that counts
 * its rows, then a zero byte, which XML never holds, and then the rows' values as a {@link
 * rds.value.Row} lays them out.
 */
public final class PackedRows {
  /** With {@link #VERSION}, says that its sender can read packed rows. */
  public static final String HEADER = "RDS-Packed";

  public static final String VERSION = "1";
  public static final String CONTENT_TYPE = "application/vnd.rds.packed";
  public static final String PROPERTY = "rds.packed";

  static final byte[] MAGIC = {(byte) 0x89, 'R', 'D', 'S'};
  static final String BLOCK = "Block";

  private PackedRows() {}

  /** What this site asks for. Someone who wants to read its traffic can keep it to XML. */
  public static String wanted() {
    return "false".equals(System.getProperty(PROPERTY)) ? "0" : VERSION;
  }
}
