package rds.engine.mysql;

import com.github.shyiko.mysql.binlog.event.DeleteRowsEventData;
import com.github.shyiko.mysql.binlog.event.EventData;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.UpdateRowsEventData;
import com.github.shyiko.mysql.binlog.event.WriteRowsEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.DeleteRowsEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer.CompatibilityMode;
import com.github.shyiko.mysql.binlog.event.deserialization.TableMapEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.UpdateRowsEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.WriteRowsEventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Serializable;
import java.time.YearMonth;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A row before and after a change. An insert has no image before, and a delete none after. */
record BinlogRow(@Nullable Image before, @Nullable Image after) {
  /** The values of those columns that the server has logged, which may be only a few. */
  record Image(BitSet columns, List<@Nullable Serializable> values) {
    static Image of(BitSet columns, @Nullable Serializable[] values) {
      return new Image(columns, Arrays.asList(values));
    }

    boolean has(int column) {
      return columns.get(column);
    }

    /** Null also if it was not logged. */
    @Nullable Serializable value(int column) {
      return has(column) ? values.get(columns.get(0, column).cardinality()) : null;
    }
  }

  /** The rows of one event, given the event that describes their table. */
  static List<BinlogRow> all(EventType type, byte[] tableMap, byte[] event) throws IOException {
    TableMapEventData table =
        new TableMapEventDataDeserializer().deserialize(new ByteArrayInputStream(tableMap));
    Map<Long, TableMapEventData> tables = Map.of(table.getTableId(), table);
    boolean extended = type.name().startsWith("EXT_");
    if (EventType.isUpdate(type)) {
      UpdateRowsEventData rows =
          read(
              new UpdateRowsEventDataDeserializer(tables) {
                @Override
                protected @Nullable Long asUnixTime(
                    int y, int m, int d, int h, int min, int s, int ms) {
                  return exists(y, m, d) ? super.asUnixTime(y, m, d, h, min, s, ms) : null;
                }
              }.setMayContainExtraInformation(extended),
              event);
      return rows.getRows().stream()
          .map(
              row ->
                  new BinlogRow(
                      Image.of(rows.getIncludedColumnsBeforeUpdate(), row.getKey()),
                      Image.of(rows.getIncludedColumns(), row.getValue())))
          .toList();
    } else if (EventType.isWrite(type)) {
      WriteRowsEventData rows =
          read(
              new WriteRowsEventDataDeserializer(tables) {
                @Override
                protected @Nullable Long asUnixTime(
                    int y, int m, int d, int h, int min, int s, int ms) {
                  return exists(y, m, d) ? super.asUnixTime(y, m, d, h, min, s, ms) : null;
                }
              }.setMayContainExtraInformation(extended),
              event);
      return rows.getRows().stream()
          .map(row -> new BinlogRow(null, Image.of(rows.getIncludedColumns(), row)))
          .toList();
    }
    DeleteRowsEventData rows =
        read(
            new DeleteRowsEventDataDeserializer(tables) {
              @Override
              protected @Nullable Long asUnixTime(
                  int y, int m, int d, int h, int min, int s, int ms) {
                return exists(y, m, d) ? super.asUnixTime(y, m, d, h, min, s, ms) : null;
              }
            }.setMayContainExtraInformation(extended),
            event);
    return rows.getRows().stream()
        .map(row -> new BinlogRow(Image.of(rows.getIncludedColumns(), row), null))
        .toList();
  }

  /** A server may store February 31, which the library would take for a day in March. */
  private static boolean exists(int year, int month, int day) {
    return month >= 1 && month <= 12 && YearMonth.of(year, month).isValidDay(day);
  }

  /**
   * Text stays bytes, and times become microseconds. Only an EventDeserializer can ask for that.
   */
  private static <T extends EventData> T read(EventDataDeserializer<T> reader, byte[] event)
      throws IOException {
    EventDeserializer settings = new EventDeserializer();
    settings.setEventDataDeserializer(EventType.UNKNOWN, reader);
    settings.setCompatibilityMode(
        CompatibilityMode.CHAR_AND_BINARY_AS_BYTE_ARRAY,
        CompatibilityMode.DATE_AND_TIME_AS_LONG_MICRO);
    return reader.deserialize(new ByteArrayInputStream(event));
  }

  /** Whether an update may have given this column another value. */
  boolean changes(int column) {
    return before != null
        && after != null
        && after.has(column)
        && !(before.has(column) && Objects.deepEquals(before.value(column), after.value(column)));
  }
}
