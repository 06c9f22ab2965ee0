package rds.protocol;

import java.util.List;
import rds.value.Row;

/** Takes the rows of one alias from a stream. */
public interface RowSink {
  /** The row's element name, or its path in a foreign feed. */
  String rowAlias();

  /** The fields wanted, as names or paths. Each row has one value for each, in this order. */
  List<String> aliases();

  /** Takes a row, which is valid only during the call. */
  void accept(Row row);

  /** Takes a row in which one field could not be read. The reason completes "the value". */
  default void refuse(Row row, int field, String reason) {
    accept(row);
  }

  /** Says that no more rows follow for now, so buffered ones need not wait. */
  default void pause() {}
}
