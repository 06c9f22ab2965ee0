package rds.merge.base;

import com.dynatrace.hash4j.hashing.Hashing;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import rds.database.Session;
import rds.database.schema.Table;
import rds.task.PullStep;

/**
 * What a database keeps once for each two-way step.
 *
 * @param url a hash of the step's URL
 * @param logPosition up to where the local table's change log has been read, if it has one
 * @param scanned when the whole table was last searched for edits
 */
public record BaseHead(
    long step, long url, RowLayout layout, @Nullable String logPosition, Instant scanned) {

  /**
   * The number under which a step's rows are kept. Changing its fields or criteria leaves this as
   * it is, so that no edit is forgotten.
   */
  public static long id(PullStep step, Table table) {
    String key = String.join(",", step.key());
    return hash(
        step.feed().url()
            + String.join("\n", "", step.feed().rowAlias(), table.written(), key)
                .toLowerCase(Locale.ROOT));
  }

  public static long hash(String text) {
    return Hashing.xxh3_64().hashCharsToLong(text) >>> 2;
  }

  public static Optional<BaseHead> find(Session session, long step) {
    return read(session, "step = " + step).stream().findFirst();
  }

  public static List<BaseHead> all(Session session) {
    return read(session, "1 = 1");
  }

  /** Whether the base has just these columns. */
  public boolean has(RowLayout columns) {
    return Arrays.equals(layout.toBytes(), columns.toBytes());
  }

  /** Whether the table has since lost a column of the base, or digits of one. */
  public boolean outgrows(Table table) {
    return !has(layout.within(table));
  }

  public BaseHead at(@Nullable String position, Instant time) {
    return new BaseHead(step, url, layout, position, time);
  }

  public void save(Session session) {
    StepTable table = table(session, step);
    table.delete("1 = 1");
    table.add(url, layout.toBytes(), logPosition, scanned.toEpochMilli());
    table.flush();
  }

  static StepTable table(Session session, long step) {
    return new StepTable(
        session,
        step,
        "rds_base_steps",
        List.of(),
        "url_hash BIGINT NOT NULL",
        "layout BYTES NOT NULL",
        "log_position VARCHAR(100)",
        "scanned BIGINT NOT NULL");
  }

  private static List<BaseHead> read(Session session, String condition) {
    List<BaseHead> heads = new ArrayList<>();
    table(session, 0)
        .scanAllSteps(
            List.of("step", "url_hash", "layout", "log_position", "scanned"),
            condition,
            row ->
                heads.add(
                    new BaseHead(
                        StepTable.number(row, 0),
                        StepTable.number(row, 1),
                        RowLayout.read(StepTable.bytes(row, 2)),
                        row.text(3),
                        Instant.ofEpochMilli(StepTable.number(row, 4)))));
    return heads;
  }
}
