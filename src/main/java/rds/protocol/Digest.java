package rds.protocol;

import java.util.HashMap;
import java.util.Map;
import javax.xml.stream.XMLStreamException;

/** What a site says of one dataset's rows, in place of sending them. */
public final class Digest {
  public static final String ROOT = "Digests";

  private final long rows;
  private final long sum;
  private final long[] tallies;
  private final long[] cells;

  public Digest(long rows, long sum, long[] tallies, long[] cells) {
    this.rows = rows;
    this.sum = sum;
    this.tallies = tallies;
    this.cells = cells;
  }

  public long rows() {
    return rows;
  }

  public long sum() {
    return sum;
  }

  public long[] tallies() {
    return tallies;
  }

  /** The sketch, at three numbers a cell; empty unless one was asked for. */
  public long[] cells() {
    return cells;
  }

  public void write(String alias, XmlOutput out) {
    out.start("Digest")
        .attribute("alias", XmlNames.escape(alias))
        .attribute("rows", rows)
        .attribute("sum", sum);
    out.numbers("Tallies", tallies).numbers("Cells", cells).end();
  }

  /**
   * Each dataset's digest by its alias; none if the rows are no longer those of an earlier answer.
   */
  public static Map<String, Digest> readAll(XmlCursor in) throws XMLStreamException {
    if (!ResponseDocument.isAt(in, ROOT)) {
      throw in.mistake("it is <%s>, not <%s>".formatted(in.name(), ROOT));
    }
    Map<String, Digest> digests = new HashMap<>();
    int room = 4 * RowsRequest.MOST;
    while (ResponseDocument.part(in, "Digest")) {
      String alias = XmlNames.unescape(in.required("alias"));
      long rows = in.number("rows", 0);
      long sum = in.number("sum", 0);
      long[] tallies = numbers(in, "Tallies", room);
      long[] cells = numbers(in, "Cells", room - tallies.length);
      room -= tallies.length + cells.length;
      digests.put(alias, new Digest(rows, sum, tallies, cells));
      if (in.child() || --room < 0) {
        throw in.mistake("<Digest> holds too much");
      }
    }
    return digests;
  }

  private static long[] numbers(XmlCursor in, String name, int most) throws XMLStreamException {
    if (!in.child() || !in.name().equals(name)) {
      throw in.mistake("<Digest> has no <%s>".formatted(name));
    }
    return in.numbers(most);
  }
}
