package rds.capture.column;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.dynatrace.hash4j.hashing.Hashing;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import rds.capture.ChangeProbe;
import rds.capture.ChangeSource;
import rds.capture.NoChangeSource;
import rds.capture.Obstacle;
import rds.capture.QueryShape;
import rds.database.Query;
import rds.database.ResultColumn;
import rds.database.Session;
import rds.source.SourceQuery;
import rds.value.BadValue;
import rds.value.Row;
import rds.value.ValueType;
import rds.value.ValueType.Kind;

/**
 * Answers from a date or counter column. Rows after the position's value are new. Those shortly
 * before it, and those with NULL, may hide a tie or a late commit, so the position also holds sums
 * of their hashes, by bucket, and a bucket whose sum has changed is sent again. Deleted rows show
 * in the count of rows, with which the position ends.
 */
public final class ColumnChanges implements ChangeSource {
  private static final int BUCKETS = 256;
  private static final Duration PAUSE = Duration.ofSeconds(1);

  /** Counting reads every row. */
  private static final Duration COUNTING_PAUSE = Duration.ofSeconds(5);

  /**
   * A position, taken apart.
   *
   * @param marks its text without the count
   */
  private record Position(@Nullable String latest, ByteBuffer sums, String marks, long count) {}

  private final Session session;
  private final SourceQuery source;
  private final ChangedAtColumn column;
  private final String queryHash;

  private ColumnChanges(Session session, SourceQuery source, ChangedAtColumn column) {
    this.session = session;
    this.source = source;
    this.column = column;
    this.queryHash = Long.toHexString(source.hash() + column.name().hashCode());
  }

  /**
   * The column records only its own row's changes, so each row of the result must be made from one.
   */
  public static ChangeSource of(Session session, SourceQuery source, ChangedAtColumn column) {
    QueryShape shape = new QueryShape(source.query(), session.dialect());
    Obstacle joined =
        new Obstacle(
            "the query has a join or a subquery, whose changes <ChangedAt> would miss.",
            "Use <Track>, or select from a view whose column moves with every change to its row.");
    return shape
        .unrepeatable()
        .or(shape::acrossRows)
        .or(
            () ->
                Optional.of(joined)
                    .filter(any -> shape.tables().size() > 1 || shape.hasSubqueries()))
        .<ChangeSource>map(obstacle -> new NoChangeSource(source, obstacle))
        .orElseGet(() -> new ColumnChanges(session, source, column));
  }

  @Override
  public Optional<Obstacle> obstacle() {
    return Optional.empty();
  }

  @Override
  public SourceQuery whole() {
    return source.at(marks(column.latest(session, source, null)) + "~" + count());
  }

  @Override
  public Optional<List<SourceQuery>> since(String position) {
    return parse(position).flatMap(this::since);
  }

  private Optional<List<SourceQuery>> since(Position previous) {
    String latest = column.latest(session, source, previous.latest());
    long count = count();
    // A value that has gone back means a restore, or that the latest row was deleted.
    if ((previous.latest() != null && latest == null) || count < previous.count()) {
      return Optional.empty();
    }
    String marks = marks(latest);
    boolean same = marks.equals(previous.marks());
    if (same && count > previous.count()) {
      // Rows have come with old values.
      return Optional.empty();
    }
    SourceQuery changed = source.at(marks + "~" + count, count - previous.count());
    return Optional.of(List.of(changed.giving(same ? out -> {} : out -> read(previous, out))));
  }

  private void read(Position previous, Consumer<Row> out) {
    int[] old = new int[BUCKETS];
    for (ByteBuffer in = previous.sums().duplicate(); in.remaining() > Integer.BYTES; ) {
      old[in.get() & 0xFF] = in.getInt();
    }
    SourceQuery recent = column.recent(source, previous.latest());
    int[] sums = sums(recent);
    if (!Arrays.equals(sums, old)) {
      recent.read(
          row -> {
            int bucket = bucket(hash(row));
            if (sums[bucket] != old[bucket]) {
              out.accept(row);
            }
          });
    }
    column.later(source, previous.latest()).read(out);
  }

  @Override
  public List<ChangeProbe> probes(String position) {
    return parse(position).map(this::probes).orElse(List.of());
  }

  private List<ChangeProbe> probes(Position previous) {
    Function<Session, ColumnChanges> reopen =
        watcher -> {
          watcher.dialect().beginSnapshot(false);
          return new ColumnChanges(watcher, source.on(watcher), column);
        };
    Function<ColumnChanges, String> marks =
        now -> now.marks(column.latest(now.session, now.source, previous.latest()));
    return List.of(
        new ChangeProbe(
            queryHash + previous.latest(), PAUSE, reopen.andThen(marks), previous.marks()),
        new ChangeProbe(
            queryHash,
            COUNTING_PAUSE,
            reopen.andThen(now -> "" + now.count()),
            "" + previous.count()));
  }

  /** Empty if it is not a position of this query. */
  private Optional<Position> parse(String position) {
    String[] parts = position.split("~", -1);
    try {
      return parts.length != 5 || !parts[0].equals(queryHash)
          ? Optional.empty()
          : Optional.of(
              new Position(
                  parts[1].isEmpty() ? null : column.parse(parts[1]),
                  ByteBuffer.wrap(Base64.getUrlDecoder().decode(parts[2])),
                  position.substring(0, position.lastIndexOf('~')),
                  Long.parseLong(parts[4])));
    } catch (BadValue | IllegalArgumentException notOurs) {
      return Optional.empty();
    }
  }

  /** The last part sums up the future rows, so that the position changes whenever a row does. */
  private String marks(@Nullable String latest) {
    int[] sums = sums(column.recent(source, latest));
    ByteBuffer packed = ByteBuffer.allocate(BUCKETS * (1 + Integer.BYTES));
    IntStream.range(0, BUCKETS)
        .filter(i -> sums[i] != 0)
        .forEach(i -> packed.put((byte) i).putInt(sums[i]));
    return String.join(
        "~",
        queryHash,
        requireNonNullElse(latest, ""),
        Base64.getUrlEncoder().encodeToString(Arrays.copyOf(packed.array(), packed.position())),
        Integer.toHexString(Arrays.hashCode(sums(column.later(source, latest)))));
  }

  private long count() {
    Query rows = source.query();
    long[] count = {0};
    session.scan(
        new Query(
            session.dialect().around("SELECT COUNT(*) FROM", rows.sql(), "rds_all"),
            rows.parameters()),
        ResultColumn.first(List.of(ValueType.of(Kind.INTEGER, 64, 0))),
        row -> count[0] = Long.parseLong(requireNonNull(row.text(0))));
    return count[0];
  }

  private static int[] sums(SourceQuery rows) {
    int[] sums = new int[BUCKETS];
    rows.read(
        row -> {
          long hash = hash(row);
          sums[bucket(hash)] += (int) hash;
        });
    return sums;
  }

  private static long hash(Row row) {
    return Hashing.xxh3_64().hashBytesToLong(row.bytes(), 0, row.packedLength());
  }

  private static int bucket(long hash) {
    return (int) (hash >>> 32) & (BUCKETS - 1);
  }
}
