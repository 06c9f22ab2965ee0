package rds.protocol;

import java.util.HashMap;
import java.util.Map;
import javax.xml.stream.XMLStreamException;

/**
 * What a site says of one dataset's rows, in place of sending them.
 *
 * @param cells the sketch, at three numbers a cell; empty unless one was asked for
 */
@SuppressWarnings("ArrayRecordComponent") // Boxing millions of numbers would be slow.
public record Digest(long rows, long sum, long[] tallies, long[] cells) {
  public static final String ROOT = "Digests";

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
    ResponseDocument.requireRoot(in, ROOT);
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
