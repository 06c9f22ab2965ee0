package rds.capture.triggers;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import rds.Names;
import rds.capture.ChangeProbe;
import rds.capture.ChangeSource;
import rds.capture.NoChangeSource;
import rds.capture.Obstacle;
import rds.capture.SentKeys;
import rds.compare.KeySet;
import rds.database.Query;
import rds.database.Session;
import rds.protocol.Dataset;
import rds.source.SourceQuery;
import rds.task.ServeStep;
import rds.value.Column;
import rds.value.FieldType;
import rds.value.Row;

/**
 * Answers from change logs: it runs the step's query for the logged keys, and one that the query no
 * longer returns is gone. A position is an id of the query, and then a mark for each log.
 */
public final class TriggerChanges implements ChangeSource {
  /** Past this many entries, a comparison costs less. */
  private static final int MAX_ENTRIES = 1_000_000;

  private static final Duration PAUSE = Duration.ofMillis(5);

  private final SourceQuery source;
  private final List<ChangeLog> logs;
  private final Session session;
  private final TrackingTriggers triggers;
  private final List<String> key;

  /** False if the logs only tell that something changed, and not which rows. */
  private final boolean byKey;

  private final @Nullable Obstacle obstacle;

  /**
   * Null if no deleted key is reported, or if the step sends every row of a table, in which none is
   * a secret.
   */
  private final @Nullable SentKeys sentKeys;

  private final String queryId;

  public static ChangeSource of(
      ServeStep step,
      SourceQuery source,
      List<ChangeLogState.Working> states,
      LongFunction<SentKeys> sentKeysOf) {
    TrackedQuery query = new TrackedQuery(source, states);
    Optional<Obstacle> untrackedInput = query.untrackedInput();
    if (untrackedInput.isPresent()) {
      return new NoChangeSource(source, untrackedInput.get());
    }
    ChangeLog first = states.get(0).log();
    List<String> key = requireNonNull(source.dataset().key());
    Optional<Obstacle> obstacle = Optional.empty();
    if (!first.key().isEmpty()) {
      obstacle = query.notRowForRow();
      if (obstacle.isEmpty()) {
        key = loggedKey(step, source, first);
        obstacle = query.keyNotSelected();
      }
    }
    return new TriggerChanges(
        source, states, key, obstacle.orElse(null), query.showsEveryRow() ? null : sentKeysOf);
  }

  private TriggerChanges(
      SourceQuery source,
      List<ChangeLogState.Working> states,
      List<String> key,
      @Nullable Obstacle obstacle,
      @Nullable LongFunction<SentKeys> sentKeysOf) {
    this.source = source;
    this.logs = states.stream().map(ChangeLogState.Working::log).toList();
    this.session = source.session();
    this.triggers = TrackingTriggers.of(session);
    this.key = key;
    this.obstacle = obstacle;
    this.byKey = obstacle == null && !logs.get(0).key().isEmpty();
    String storage = states.stream().map(ChangeLogState.Working::storage).collect(joining());
    long hash = Hashing.xxh3_64(source.hash()).hashCharsToLong(storage);
    this.sentKeys = sentKeysOf == null || !byKey ? null : sentKeysOf.apply(hash);
    this.queryId = Long.toHexString(sentKeys == null ? hash : sentKeys.id());
  }

  /** The names under which the log's columns are sent, in the log's order. */
  private static List<String> loggedKey(ServeStep step, SourceQuery source, ChangeLog log) {
    List<String> sent = log.key().stream().flatMap(name -> source.sentAs(name).stream()).toList();
    if (sent.size() < log.key().size()
        || !Set.copyOf(sent).equals(Set.copyOf(requireNonNull(source.dataset().key())))) {
      throw step.place()
          .wrong(
              ("The log of %s keeps the key (%s), which is not this step's <Key>. Select those columns"
                      + " under their own names as the <Key>, or run: rds track %1$s --key %s")
                  .formatted(
                      log.table(), String.join(", ", log.key()), String.join(",", step.key())));
    }
    return sent;
  }

  @Override
  public Optional<Obstacle> obstacle() {
    return Optional.ofNullable(obstacle);
  }

  @Override
  public SourceQuery whole() {
    if (sentKeys != null) {
      SentKeys.Additions additions = sentKeys.additions();
      keysOf(source).read(row -> additions.add(hash(row, IntStream.range(0, key.size()))));
      additions.save();
    }
    return (obstacle == null ? source : source.unfollowed(obstacle.why())).at(position());
  }

  @Override
  public Optional<List<SourceQuery>> since(String position) {
    List<String> marks = marks(position);
    List<String> entries =
        IntStream.range(0, marks.size())
            .mapToObj(i -> new ChangeLogs(session).after(logs.get(i), marks.get(i)))
            .flatMap(Optional::stream)
            .toList();
    if (entries.size() < logs.size()) {
      return Optional.empty();
    }
    long[] counts = new long[2];
    triggers.withIndexScans(
        () -> {
          session
              .jdbc()
              .query(
                  "SELECT COUNT(*), COUNT(%s) FROM %s"
                      .formatted(byKey ? ChangeLog.column(0) : "NULL", entries.get(0)),
                  r -> {
                    counts[0] = r.getLong(1);
                    counts[1] = r.getLong(2);
                  });
          // An entry in another table's log is like one with no key: any row may have changed.
          counts[0] += entries.stream().skip(1).filter(other -> session.hasRows(other, 1)).count();
        });
    if (counts[0] > counts[1] || counts[0] > MAX_ENTRIES) {
      return Optional.empty();
    }
    SourceQuery changed = source.at(position());
    SourceQuery gone = keysOf(source).named(Dataset.gone(source.dataset().alias()));
    if (counts[0] == 0) {
      return Optional.of(List.of(changed.giving(out -> {}), gone.giving(out -> {})));
    }
    KeySet reported = new KeySet();
    boolean integers =
        gone.dataset().columns().stream()
            .allMatch(column -> column.type().family() == FieldType.INTEGER);
    return Optional.of(
        List.of(
            changed.giving(
                out -> triggers.withIndexScans(() -> changed(entries.get(0), reported, out))),
            gone.giving(
                out -> {
                  // Each row that came has an entry of its own, if equal keys are always the same.
                  if (!integers || reported.size() < counts[0]) {
                    triggers.withIndexScans(() -> gone(entries.get(0), reported, out));
                  }
                })));
  }

  private void changed(String entries, KeySet reported, Consumer<Row> out) {
    List<String> names = source.dataset().columns().stream().map(Column::name).toList();
    int[] at = key.stream().mapToInt(names::indexOf).toArray();
    List<String> columns = logs.get(0).key().stream().map(this::selected).toList();
    SentKeys.Additions additions = sentKeys == null ? null : sentKeys.additions();
    source
        .where(triggers.keyInLog(columns, entries), List.of())
        .read(
            row -> {
              long hash = hash(row, IntStream.of(at));
              reported.add(hash);
              if (additions != null) {
                additions.add(hash);
              }
              out.accept(row);
            });
    if (additions != null) {
      additions.save();
    }
  }

  /** The log is read in the query's shape, so that a key is spelled as it was when it was sent. */
  private void gone(String entries, KeySet reported, Consumer<Row> out) {
    List<String> columns = logs.get(0).key().stream().map(this::selected).toList();
    String list =
        source.queried().stream()
            .map(column -> columns.indexOf(session.quote(column.name())))
            .map(index -> index < 0 ? "NULL" : ChangeLog.column(index))
            .collect(joining(", "));
    keysOf(source.over(Query.of("SELECT " + list + " FROM " + entries)))
        .read(
            row -> {
              long hash = hash(row, IntStream.range(0, key.size()));
              if (reported.add(hash) && (sentKeys == null || sentKeys.has(hash))) {
                out.accept(row);
              }
            });
  }

  @Override
  public List<ChangeProbe> probes(String position) {
    List<String> marks = marks(position);
    List<ChangeProbe> probes = new ArrayList<>();
    for (int i = 0; i < marks.size(); i++) {
      String log = logs.get(i).name();
      probes.add(
          new ChangeProbe(log, PAUSE, watcher -> new ChangeLogs(watcher).head(log), marks.get(i)));
    }
    return probes;
  }

  private String position() {
    return logs.stream()
        .map(new ChangeLogs(session)::mark)
        .collect(joining(".", queryId + ".", ""));
  }

  /** One for each log, or none if the position is not of this query. */
  private List<String> marks(String position) {
    List<String> parts = List.of(position.split("\\.", -1));
    return parts.get(0).equals(queryId) && parts.size() == logs.size() + 1
        ? parts.subList(1, parts.size())
        : List.of();
  }

  private SourceQuery keysOf(SourceQuery rows) {
    return rows.only(key).orElseThrow();
  }

  private String selected(String name) {
    return session.quote(Names.find(name, source.queried(), Column::name).orElseThrow().name());
  }

  private static long hash(Row row, IntStream columns) {
    Hasher64 hasher = Hashing.xxh3_64();
    return columns
            .mapToLong(
                i -> hasher.hashBytesToLong(row.bytes(), row.from(i), row.to(i) - row.from(i)))
            .reduce(0, hasher::hashLongLongToLong)
        >>> 1;
  }
}
