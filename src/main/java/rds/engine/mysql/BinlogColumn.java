package rds.engine.mysql;

import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A column, as {@code information_schema} describes it.
 *
 * @param index its place in a logged row
 * @param size a string's bytes, or the digits of a time's fraction
 */
record BinlogColumn(
    String name,
    int index,
    String type,
    boolean unsigned,
    long size,
    @Nullable String charset,
    @Nullable String collation) {

  private static final Map<String, Integer> BITS =
      Map.of("tinyint", 8, "smallint", 16, "mediumint", 24, "int", 32, "bigint", 64);

  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS");

  /** The library counts earlier days by another calendar than the server. */
  private static final int FIRST_GREGORIAN_YEAR = 1583;

  boolean canBeKey() {
    return BITS.containsKey(type)
        || type.matches("decimal|date|datetime|timestamp|uuid|(var)?(char|binary)|.*(text|blob)");
  }

  /** SQL for a logged value, which reads and compares as the column's own; null if unknown. */
  @Nullable String literal(@Nullable Serializable value) {
    if (value instanceof byte[] bytes) {
      return string(bytes);
    } else if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    } else if (value instanceof Number number && BITS.containsKey(type)) {
      long all = number.longValue();
      return unsigned
          ? Long.toUnsignedString(all & (-1L >>> (64 - BITS.getOrDefault(type, 64))))
          : Long.toString(all);
    }
    return value instanceof Long micros ? time(micros) : null;
  }

  /** The log leaves out the zeros at the end of a value of fixed length. */
  private String string(byte[] bytes) {
    int length = type.equals("uuid") ? 16 : type.equals("binary") ? (int) size : bytes.length;
    String hex = "X'" + HexFormat.of().formatHex(Arrays.copyOf(bytes, length)) + "'";
    if (type.equals("uuid")) {
      return "CAST(" + hex + " AS UUID)";
    }
    return charset == null ? hex : "_%s %s COLLATE %s".formatted(charset, hex, collation);
  }

  /** Sessions are in UTC. A TIMESTAMP of 0 stands for the zero date. */
  private @Nullable String time(long micros) {
    LocalDateTime time =
        LocalDateTime.ofInstant(Instant.EPOCH.plus(micros, ChronoUnit.MICROS), ZoneOffset.UTC);
    if (time.getYear() < FIRST_GREGORIAN_YEAR || (micros == 0 && type.equals("timestamp"))) {
      return null;
    }
    return type.equals("date")
        ? "DATE '%s'".formatted(time.toLocalDate())
        : "CAST('" + TIME.format(time) + "' AS DATETIME(" + size + "))";
  }
}
