package rds.request.select;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import rds.compare.KeySet;
import rds.compare.RowHasher;
import rds.database.ResultColumn;
import rds.database.Session;
import rds.database.SqlErrors;
import rds.merge.plan.Mapping;
import rds.merge.plan.MergeTarget;
import rds.merge.plan.RowScope;
import rds.protocol.RowSink;
import rds.protocol.RowsRequest.Recipe;
import rds.protocol.RowsRequest.Selection;
import rds.protocol.RowsRequest.Want;
import rds.source.SqlScript;
import rds.task.PullStep;
import rds.value.BadValue;
import rds.value.Column;
import rds.value.Converter;
import rds.value.Row;

/** The keys to which a step's {@code Only} confines it. */
public final class OnlyKeys implements RowSelection {
  private final Session session;
  private final MergeTarget target;
  private final PullStep step;
  private final KeyList listed;
  private final long seed = new Random().nextLong();
  private final RowHasher hasher;
  private final boolean asked;
  private @Nullable KeySet hashes;
  private boolean leftRowsOut;

  private OnlyKeys(
      Session session, MergeTarget target, PullStep step, Path scratch, boolean asked) {
    this.asked = asked;
    this.session = session;
    this.target = target;
    this.step = step;
    this.listed = new KeyList(target, scratch, false);
    this.hasher = RowHasher.ofStored(recipe());
  }

  /** Asks a site for just these keys, if there is room in the request to name them all. */
  static Optional<RowSelection> askedFor(
      Session session, MergeTarget target, PullStep step, Path scratch, int room) {
    OnlyKeys only = new OnlyKeys(session, target, step, scratch, true);
    boolean fits = false;
    try {
      fits = only.hashes().size() <= room;
      return fits ? Optional.of(only) : Optional.empty();
    } finally {
      if (!fits) {
        only.close();
      }
    }
  }

  /** Picks the keys from all of the source's rows. */
  public static RowSelection filtering(
      Session session, MergeTarget target, PullStep step, Path scratch) {
    return new OnlyKeys(session, target, step, scratch, false);
  }

  public int size() {
    return hashes().size();
  }

  @Override
  public Want want(String alias, List<String> columns) {
    Selection selection = new Selection(alias, Mapping.aliases(target), recipe());
    return new Want(selection, null, 0, hashes().stream().boxed().toList(), null);
  }

  @Override
  public Optional<RowScope> beginReading() {
    return Optional.of(listed);
  }

  @Override
  public Optional<Strategy> fallback() {
    return asked ? Optional.of(Strategy.ALL_ROWS) : Optional.empty();
  }

  /** Passes on just the rows with these keys. */
  @Override
  public List<RowSink> sinks(RowSink sink) {
    KeySet wanted = hashes();
    Predicate<Row> passes =
        row -> {
          boolean isWanted =
              listed
                  .keyOf(row, sink.aliases())
                  .filter(key -> wanted.contains(hasher.keyOf(key)))
                  .isPresent();
          leftRowsOut |= !isWanted;
          return isWanted;
        };
    return List.of(
        new RowSink() {
          @Override
          public String rowAlias() {
            return sink.rowAlias();
          }

          @Override
          public List<String> aliases() {
            return sink.aliases();
          }

          @Override
          public void accept(Row row) {
            if (passes.test(row)) {
              sink.accept(row);
            }
          }

          @Override
          public void refuse(Row row, int field, String reason) {
            if (passes.test(row)) {
              sink.refuse(row, field, reason);
            }
          }

          @Override
          public void pause() {
            sink.pause();
          }
        });
  }

  @Override
  public boolean leftRowsOut() {
    return leftRowsOut;
  }

  @Override
  public void close() {
    listed.close();
  }

  private Recipe recipe() {
    List<String> columns = Mapping.aliases(target);
    return new Recipe(
        seed,
        target.keys(),
        target.fields().stream()
            .limit(target.keys())
            .map(field -> Comparison.part(field, columns))
            .toList());
  }

  /** Runs the query when its keys are first needed, so that it sees what earlier steps wrote. */
  private KeySet hashes() {
    if (hashes == null) {
      try {
        hashes = query();
      } catch (DataAccessException e) {
        throw SqlErrors.failure(step.place() + ": <Only> failed", e);
      }
    }
    return hashes;
  }

  private KeySet query() {
    List<SqlScript.Statement> statements =
        SqlScript.parse(requireNonNull(step.only()), session.dialect(), Map.of());
    List<Column> columns =
        statements.size() == 1 ? session.describe(statements.get(0).query()) : List.of();
    if (columns.size() != target.keys()) {
      throw step.place()
          .wrong(
              "<Only> takes one query, which selects just the columns of <Key>, in their order: %s."
                  .formatted(String.join(", ", step.key())));
    }
    List<Converter> converters =
        IntStream.range(0, columns.size())
            .mapToObj(i -> new Converter(columns.get(i).type(), null, target.key().get(i).type()))
            .toList();
    KeySet found = new KeySet();
    Row key = new Row();
    session.scan(
        statements.get(0).query(),
        ResultColumn.first(columns.stream().map(Column::type).toList()),
        row -> {
          key.clear();
          try {
            for (int i = 0; i < row.size(); i++) {
              converters.get(i).convert(row, i, key);
            }
          } catch (BadValue e) {
            return; // No row of the table can have such a key.
          }
          if (IntStream.range(0, key.size()).allMatch(key::hasValue)
              && found.add(hasher.keyOf(key))) {
            listed.add(key);
          }
        });
    return found;
  }
}
