package rds.protocol;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import javax.xml.stream.XMLStreamException;
import rds.Failure;
import rds.value.ByteSearch;
import rds.value.Column;
import rds.value.Row;

/** Reads one dataset's rows, packed or as XML, and hands each sink the fields that it wants. */
final class RowReader {
  private final XmlCursor in;
  private final String[] elements;
  private final List<Route> routes = new ArrayList<>();
  private final Row row = new Row();
  private final Row arranged = new Row();

  /** Where each column's value stands in {@code row}, or -1. */
  private final int[] found;

  /** The columns whose value in {@code row} is not UTF-8. */
  private final BitSet undecodable = new BitSet();

  /** A sink, and the column of each of its fields. */
  private static final class Route {
    final RowSink sink;
    final int[] columns;
    final boolean inOrder;

    Route(RowSink sink, int[] columns, int width) {
      this.sink = sink;
      this.columns = columns;
      this.inOrder = Arrays.equals(columns, IntStream.range(0, width).toArray());
    }
  }

  RowReader(XmlCursor in, Dataset dataset, List<RowSink> sinks) {
    this.in = in;
    // The parser interns names too, so comparing them is quick.
    elements =
        dataset.columns().stream()
            .map(column -> XmlNames.escape(column.name()).intern())
            .toArray(String[]::new);
    found = new int[elements.length];
    for (RowSink sink : sinks) {
      int[] columns = sink.aliases().stream().mapToInt(alias -> position(dataset, alias)).toArray();
      routes.add(new Route(sink, columns, elements.length));
    }
  }

  private static int position(Dataset dataset, String alias) {
    Optional<Column> column = dataset.column(alias);
    if (column.isEmpty()) {
      throw Failure.failed(
          "The source stopped sending \"%s\" during the run. Run it again.".formatted(alias));
    }
    return dataset.columns().indexOf(column.get());
  }

  /** Reads to the end of {@code Rows}, and counts them. */
  long readAll() throws XMLStreamException {
    PackedInput blocks = elements.length == 0 ? null : in.blocks();
    long count = blocks == null ? readElements() : readBlocks(blocks);
    routes.forEach(route -> route.sink.pause());
    return count;
  }

  private long readBlocks(PackedInput blocks) throws XMLStreamException {
    Arrays.setAll(found, column -> column);
    long count = 0;
    while (in.child()) {
      long rows = in.number("rows", 0);
      if (!in.name().equals(PackedRows.BLOCK) || rows < 1 || in.child()) {
        throw in.mistake("packed rows must come in empty <Block>s that count them");
      }
      try {
        blocks.beginBlock();
        for (long i = 0; i < rows; i++, count++) {
          readPacked(blocks);
        }
      } catch (IOException e) {
        throw new XMLStreamException(e);
      }
    }
    return count;
  }

  private void readPacked(PackedInput blocks) throws IOException {
    blocks.next(row, elements.length);
    undecodable.clear();
    for (int column = 0; column < elements.length; column++) {
      checkText(column);
    }
    deliver(true);
  }

  private void checkText(int column) {
    if (!ByteSearch.isUtf8(row.bytes(), row.from(found[column]), row.to(found[column]))) {
      undecodable.set(column);
    }
  }

  private long readElements() throws XMLStreamException {
    long count = 0;
    for (; in.child(); count++) {
      if (routes.isEmpty()) {
        in.xml().skipElement();
      } else {
        deliver(readRow());
      }
    }
    return count;
  }

  /** Whether every column came, in order. */
  private boolean readRow() throws XMLStreamException {
    row.clear();
    Arrays.fill(found, -1);
    undecodable.clear();
    boolean ordered = true;
    while (in.child()) {
      int column = row.size();
      if (column >= elements.length || !elements[column].equals(in.name())) {
        column = Arrays.asList(elements).indexOf(in.name());
        ordered = false;
      }
      if (column < 0 || found[column] >= 0) {
        throw in.mistake(
            "<%s> is not among the <Columns>, or stands twice in its row".formatted(in.name()));
      }
      found[column] = row.size();
      if (in.xml().getAttributeCount() == 0) {
        in.text(row);
      } else {
        readNilOrEncoded(column);
      }
    }
    return ordered && row.size() == elements.length;
  }

  private void readNilOrEncoded(int column) throws XMLStreamException {
    if (in.isNil()) {
      in.xml().skipElement();
      row.addNull();
    } else if ("base64".equals(in.attribute("encoding"))) {
      byte[] text = in.binary(row);
      row.add(text, 0, text.length);
      checkText(column);
    } else {
      in.text(row);
    }
  }

  private void deliver(boolean ordered) {
    for (Route route : routes) {
      if (ordered && route.inOrder && undecodable.isEmpty()) {
        route.sink.accept(row);
        continue;
      }
      int bad = -1;
      arranged.clear();
      for (int column : route.columns) {
        bad = undecodable.get(column) ? arranged.size() : bad;
        if (found[column] < 0) {
          arranged.addAbsent();
        } else {
          arranged.add(row, found[column]);
        }
      }
      if (bad < 0) {
        route.sink.accept(arranged);
      } else {
        route.sink.refuse(arranged, bad, "is not UTF-8 text at the source");
      }
    }
  }
}
