package rds.capture;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import rds.Names;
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
public final class TrackedChanges implements ChangeSource {
  private final SourceQuery source;
  private final List<TableChanges> logs;
  private final Session session;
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
      NameScope scope,
      List<TableChanges> logs,
      LongFunction<SentKeys> sentKeysOf) {
    TrackedQuery query =
        new TrackedQuery(source, scope, logs.stream().map(TableChanges::table).toList());
    Optional<Obstacle> untrackedInput = query.untrackedInput();
    if (untrackedInput.isPresent()) {
      return new NoChangeSource(source, untrackedInput.get());
    }
    TrackedTable first = logs.get(0).table();
    List<String> key = requireNonNull(source.dataset().key());
    Optional<Obstacle> obstacle = Optional.empty();
    if (!first.key().isEmpty()) {
      obstacle = query.notRowForRow();
      if (obstacle.isEmpty()) {
        key = loggedKey(step, source, first);
        obstacle = query.keyNotSelected();
      }
    }
    return new TrackedChanges(
        source, logs, key, obstacle.orElse(null), query.showsEveryRow() ? null : sentKeysOf);
  }

  private TrackedChanges(
      SourceQuery source,
      List<TableChanges> logs,
      List<String> key,
      @Nullable Obstacle obstacle,
      @Nullable LongFunction<SentKeys> sentKeysOf) {
    this.source = source;
    this.logs = logs;
    this.session = source.session();
    this.key = key;
    this.obstacle = obstacle;
    this.byKey = obstacle == null && !logs.get(0).table().key().isEmpty();
    String storage = logs.stream().map(log -> log.table().storage()).collect(joining());
    long hash = Hashing.xxh3_64(source.hash()).hashCharsToLong(storage);
    this.sentKeys = sentKeysOf == null || !byKey ? null : sentKeysOf.apply(hash);
    this.queryId = Long.toHexString(sentKeys == null ? hash : sentKeys.id());
  }

  /** The names under which the log's columns are sent, in the log's order. */
  private static List<String> loggedKey(ServeStep step, SourceQuery source, TrackedTable log) {
    List<String> sent = log.key().stream().flatMap(name -> source.sentAs(name).stream()).toList();
    if (sent.size() < log.key().size()
        || !Set.copyOf(sent).equals(Set.copyOf(requireNonNull(source.dataset().key())))) {
      throw step.place()
          .wrong(
              ("The log of %s keeps the key (%s), which is not this step's <Key>. Select those columns"
                      + " under their own names as the <Key>, or run: rds track %1$s --key %s")
                  .formatted(
                      log.name(), String.join(", ", log.key()), String.join(",", step.key())));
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
    SourceQuery all = obstacle == null ? source : source.unfollowed(obstacle.why());
    return position().map(all::at).orElse(all);
  }

  @Override
  public Optional<List<SourceQuery>> since(String position) {
    List<String> marks = marks(position);
    Optional<String> reached = position();
    // A change to any table but the keyed one may have changed any row.
    if (marks.isEmpty()
        || reached.isEmpty()
        || !IntStream.range(byKey ? 1 : 0, logs.size())
            .allMatch(i -> logs.get(i).isUnchangedSince(marks.get(i)))) {
      return Optional.empty();
    }
    Optional<ChangedKeys> keys =
        byKey ? logs.get(0).after(marks.get(0)) : Optional.of(ChangedKeys.NONE);
    SourceQuery gone = keysOf(source).named(Dataset.gone(source.dataset().alias()));
    return keys.map(KeyedRows::new)
        .map(
            rows ->
                List.of(source.at(reached.get()).giving(rows::changed), gone.giving(rows::gone)));
  }

  /** The rows that the query gives for the logged keys, and then the keys that it did not. */
  private final class KeyedRows {
    private final ChangedKeys keys;
    private final List<String> columns;
    private final KeySet reported = new KeySet();
    private long entries = -1;

    KeyedRows(ChangedKeys keys) {
      this.keys = keys;
      this.columns =
          byKey
              ? logs.get(0).table().key().stream().map(name -> selected(name)).toList()
              : List.of();
    }

    void changed(Consumer<Row> out) {
      List<String> names = source.dataset().columns().stream().map(Column::name).toList();
      int[] at = key.stream().mapToInt(names::indexOf).toArray();
      SentKeys.Additions additions = sentKeys == null ? null : sentKeys.additions();
      entries = 0;
      keys.forEachBatch(
          batch -> {
            entries += batch.entries();
            // Two batches can find the same row, while two rows of one batch can share a key.
            KeySet found = new KeySet();
            source
                .where(batch.condition().apply(columns), List.of())
                .read(
                    row -> {
                      long hash = hash(row, IntStream.of(at));
                      if (!reported.contains(hash)) {
                        found.add(hash);
                        out.accept(row);
                      }
                    });
            found.stream().forEach(reported::add);
            if (additions != null) {
              found.stream().forEach(additions::add);
            }
          });
      if (additions != null) {
        additions.save();
      }
    }

    /**
     * The log is read in the query's shape, so that a key is spelled as it was when it was sent.
     */
    void gone(Consumer<Row> out) {
      // Each row that came has an entry of its own, if equal keys are always the same.
      if (reported.size() == entries
          && keysOf(source).dataset().columns().stream()
              .allMatch(column -> column.type().family() == FieldType.INTEGER)) {
        return;
      }
      String list =
          source.queried().stream()
              .map(column -> columns.indexOf(session.quote(column.name())))
              .map(index -> index < 0 ? "NULL" : ChangedKeys.column(index))
              .collect(joining(", "));
      keys.forEachBatch(
          batch ->
              keysOf(source.over(Query.of("SELECT " + list + " FROM " + batch.from())))
                  .read(
                      row -> {
                        long hash = hash(row, IntStream.range(0, key.size()));
                        if (reported.add(hash) && (sentKeys == null || sentKeys.has(hash))) {
                          out.accept(row);
                        }
                      }));
    }
  }

  @Override
  public List<ChangeProbe> probes(String position) {
    List<String> marks = marks(position);
    return IntStream.range(0, marks.size()).mapToObj(i -> logs.get(i).probe(marks.get(i))).toList();
  }

  private Optional<String> position() {
    List<String> marks = logs.stream().flatMap(log -> log.mark().stream()).toList();
    return marks.size() < logs.size()
        ? Optional.empty()
        : Optional.of(queryId + "." + String.join(".", marks));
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
