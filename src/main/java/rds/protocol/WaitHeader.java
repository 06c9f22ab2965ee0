package rds.protocol;

import javax.xml.stream.XMLStreamException;

/** Asks a site to hold a request until a task's rows change. Its body is a {@link RowsRequest}. */
public final class WaitHeader {
  /** Its value is the most seconds to wait. */
  public static final String HEADER = "RDS-Wait";

  /** Short enough for the proxies that lie between. */
  public static final int MOST_SECONDS = 25;

  private static final String ROOT = "Waited";

  private WaitHeader() {}

  public static void write(String task, boolean changed, XmlOutput out) {
    out.root(ROOT, task).attribute("changed", changed).finish();
  }

  public static boolean changed(XmlCursor in) throws XMLStreamException {
    ResponseDocument.requireRoot(in, ROOT);
    return "true".equals(in.attribute("changed"));
  }
}
