package rds.engine.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.shyiko.mysql.binlog.event.ByteArrayEventData;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.GtidEventData;
import com.github.shyiko.mysql.binlog.event.MySqlGtid;
import com.github.shyiko.mysql.binlog.event.RotateEventData;
import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.TransactionPayloadEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.ByteArrayEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import rds.Failure;
import rds.capture.log.Horizon.CommitId;
import rds.capture.log.KeyLog;
import rds.capture.log.KeyLogs;

/** Turns the binary log's events into keys. One that it cannot see through may change any row. */
final class BinlogEvents {
  private static final String COMMENTS = "(?is)(?:\\s++|/\\*(?!M?!).*?\\*/|(?:#|-- )[^\\n]*+)*+";

  private static final Pattern HARMLESS =
      Pattern.compile(
          COMMENTS
              + "(?:BEGIN|COMMIT|ROLLBACK|SAVEPOINT|RELEASE|XA (?:START|END|PREPARE|ROLLBACK)"
              + "|GRANT|REVOKE|FLUSH|ANALYZE|SET (?:PASSWORD|DEFAULT ROLE))\\b");

  /** These change no table but those that they name. */
  private static final Pattern DDL =
      Pattern.compile(
          COMMENTS
              + "(?:/\\*M?!\\d*\\s*)?(?:CREATE|ALTER|DROP|RENAME|TRUNCATE|OPTIMIZE|REPAIR)\\b");

  /** A table's name, and the event that describes its columns. */
  private record Mapped(String name, ByteArrayEventData event) {}

  private final KeyLogs sink;

  /** The transaction's tables, by the numbers that their rows carry. */
  private final Map<Long, Mapped> tables = new HashMap<>();

  private volatile BinlogPlace place;

  BinlogEvents(BinlogPlace start, KeyLogs sink) {
    this.place = start;
    this.sink = sink;
  }

  /**
   * Leaves most events as bytes. They are mostly of tables that nobody follows, and the library
   * would read names in the platform's encoding, and unpack a compressed transaction in the heap.
   */
  static EventDeserializer deserializer() {
    EventDeserializer events = new EventDeserializer();
    var bytes = new ByteArrayEventDataDeserializer();
    for (EventType type : EventType.values()) {
      if (EventType.isRowMutation(type) || type == EventType.QUERY) {
        events.setEventDataDeserializer(type, bytes);
      }
    }
    events.setEventDataDeserializer(
        EventType.TABLE_MAP,
        new EventDeserializer.EventDataWrapper.Deserializer(in -> new TableMapEventData(), bytes));
    TransactionPayloadEventData unread = new TransactionPayloadEventData();
    unread.setUncompressedEvents(new ArrayList<>());
    events.setEventDataDeserializer(EventType.TRANSACTION_PAYLOAD, in -> unread);
    return events;
  }

  BinlogPlace place() {
    return place;
  }

  void take(Event event) {
    EventHeaderV4 header = event.getHeader();
    EventType type = header.getEventType();
    if (type == EventType.ROTATE) {
      RotateEventData next = event.getData();
      place = new BinlogPlace(next.getBinlogFilename(), next.getBinlogPosition());
    } else if (type != EventType.HEARTBEAT && header.getNextPosition() > place.offset()) {
      place = new BinlogPlace(place.file(), header.getNextPosition());
    }
    switch (type) {
      case MARIADB_GTID -> begin(new CommitId("", place.number()));
      case GTID -> {
        MySqlGtid gtid = event.<GtidEventData>getData().getMySqlGtid();
        begin(new CommitId(gtid.getServerId().toString(), gtid.getTransactionId()));
      }
      case TABLE_MAP -> map(event.getData());
      case QUERY -> statement(buffer(event.getData()));
      case WRITE_ROWS, UPDATE_ROWS, DELETE_ROWS, EXT_WRITE_ROWS, EXT_UPDATE_ROWS, EXT_DELETE_ROWS ->
          rows(type, event.getData());
      case XID, XA_PREPARE, ROTATE, HEARTBEAT, FORMAT_DESCRIPTION, PREVIOUS_GTIDS, STOP -> {}
      case ROWS_QUERY, ANNOTATE_ROWS, BINLOG_CHECKPOINT, MARIADB_GTID_LIST, VIEW_CHANGE -> {}
      // It may begin a transaction, and nothing would tell when that has become visible.
      case ANONYMOUS_GTID, UNKNOWN ->
          throw Failure.passing("The binary log has an event that RDS cannot read.", null);
      default -> sink.all().forEach(log -> sink.add(log, null));
    }
    sink.reached(place.number());
  }

  private void begin(CommitId commit) {
    tables.clear();
    sink.begin(commit);
  }

  private static ByteBuffer buffer(ByteArrayEventData event) {
    return ByteBuffer.wrap(event.getData()).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Six bytes, before two of flags. */
  private static long tableNumber(ByteBuffer event) {
    return event.getLong() & 0xFFFF_FFFF_FFFFL;
  }

  private static String text(ByteBuffer event, int length) {
    byte[] text = new byte[length];
    event.get(text);
    return new String(text, UTF_8);
  }

  /** Each name has its length before it, and a zero after it. */
  private void map(ByteArrayEventData data) {
    ByteBuffer event = buffer(data);
    long number = tableNumber(event);
    String database = text(event, Byte.toUnsignedInt(event.get()));
    event.get();
    String table = text(event, Byte.toUnsignedInt(event.get()));
    tables.put(number, new Mapped(BinlogTable.name(database, table), data));
  }

  private void rows(EventType type, ByteArrayEventData event) {
    Mapped table = tables.get(tableNumber(buffer(event)));
    if (table == null) {
      sink.all().forEach(log -> sink.add(log, null));
      return;
    }
    for (KeyLog log : sink.named(table.name())) {
      try {
        for (BinlogRow row : BinlogRow.all(type, table.event().getData(), event.getData())) {
          ((BinlogTable) log.table()).keys(table.name(), row).forEach(key -> sink.add(log, key));
        }
      } catch (IOException | RuntimeException e) {
        // A column has a type that the library does not know, or a key was not logged whole.
        sink.add(log, null);
      }
    }
  }

  /** A statement that is logged as text may reach any table, by a trigger, view or function. */
  private void statement(ByteBuffer event) {
    // The length of the database's name is at 8, and that of the session's settings at 11.
    int nameLength = Byte.toUnsignedInt(event.get(8));
    event.position(13 + Short.toUnsignedInt(event.getShort(11)));
    String database = text(event, nameLength);
    event.get();
    String sql = text(event, event.remaining());
    if (HARMLESS.matcher(sql).lookingAt()) {
      return;
    }
    boolean ddl = DDL.matcher(sql).lookingAt();
    for (KeyLog log : sink.all()) {
      if (!ddl || ((BinlogTable) log.table()).mayBeNamedIn(database, sql)) {
        sink.add(log, null);
      }
    }
  }
}
