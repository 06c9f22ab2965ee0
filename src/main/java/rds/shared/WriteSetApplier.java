package rds.shared;

import java.io.InputStream;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.springframework.dao.DataAccessException;
import org.sqlite.SQLiteErrorCode;
import rds.Progress;
import rds.database.Batch;
import rds.database.Query;
import rds.database.RowsRefused;
import rds.database.Session;
import rds.database.SqlErrors;
import rds.merge.Patch;
import rds.merge.WriteTransaction;
import rds.merge.apply.RowConflict;
import rds.merge.plan.MergeTarget;
import rds.value.Row;

/**
 * Accepts or rejects writes, in one transaction of a file. The verdict rests on the file and the
 * write alone, so it is the same on every node. Any other error is thrown, and is tried again.
 */
final class WriteSetApplier {
  private final WriteTransaction transaction;
  private final Session session;
  private final Progress progress;
  private final Map<String, Removal> removals = new HashMap<>();

  /** Many small writes to one table share these, and so their work tables. */
  private record Removal(Patch patch, MergeTarget whole, MergeTarget key) {}

  WriteSetApplier(WriteTransaction transaction, Progress progress) {
    this.transaction = transaction;
    this.session = transaction.session();
    this.progress = progress;
  }

  /** Takes the position just past the write, and gives it back with the verdict. */
  LogPosition apply(LogPosition past, CommitHeaders commit, Supplier<InputStream> writeSet) {
    long offset = past.next() - 1;
    boolean overtaken = commit.base() != past.written();
    Write write = new Write();
    Optional<String> refusal =
        commit.base() < past.defined()
            ? Optional.of("A definition has changed since the write began.")
            : overtaken && commit.strict()
                ? Optional.of(
                    "It drops or narrows a definition, and rows have changed since it began.")
                : session.attempt(() -> write.apply(writeSet.get(), overtaken));
    if (refusal.isEmpty()) {
      return past.accepting(offset, write.defines);
    }
    // The rollback took any new work tables along.
    removals.clear();
    String reject = "INSERT INTO rds_shared_rejections VALUES (?, ?, ?)";
    session.jdbc().update(reject, offset, refusal.get(), overtaken);
    return past;
  }

  private final class Write implements WriteSet.Reader {
    private final Set<String> added = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final Set<String> removed = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private boolean defines;

    void apply(InputStream writeSet, boolean overtaken) {
      try {
        WriteSet.read(writeSet, this);
        // Otherwise the writer has checked these very rows.
        if (overtaken) {
          checkReferences();
        }
      } catch (RowConflict e) {
        throw new RowsRefused(e.getMessage());
      } catch (DataAccessException e) {
        if (e.getCause() instanceof SQLException cause
            && cause.getErrorCode() == SQLiteErrorCode.SQLITE_ERROR.code) {
          throw new RowsRefused(SqlErrors.failure("It does not fit the schema", e).getMessage());
        }
        throw e;
      }
    }

    @Override
    public void define(String sql) {
      if (!AllowedStatements.isDefinition(sql, session)) {
        throw new RowsRefused("It holds a statement that defines no table, index or view.");
      }
      session.execute(Query.of(sql));
      removals.clear();
      defines = true;
    }

    @Override
    public void remove(String name, List<String> names, Row values) {
      SharedTable table = table(name, names);
      Removal removal =
          removals.computeIfAbsent(
              name,
              any ->
                  new Removal(
                      new Patch(transaction),
                      table.target(names.size()),
                      table.target(table.keys())));
      removal
          .patch()
          .apply(
              List.of(
                  step(Patch.Action.EXPECT, removal.whole(), values, names.size()),
                  step(Patch.Action.REMOVE, removal.key(), values, names.size())));
      removed.add(name);
    }

    /** Rows go straight in, as in a first load. The table's unique indexes judge them. */
    @Override
    public void add(String name, List<String> names, Row values) {
      SharedTable table = table(name, names);
      int rows = values.size() / names.size();
      progress.begin("Applying " + name);
      session.load(new Batch(table.sql(), table.columns(), values, names.size(), 0, rows));
      progress.advance(rows);
      added.add(name);
    }

    private void checkReferences() {
      for (String name : SharedTable.names(session)) {
        if (session.schema(session.table(name).orElseThrow()).foreignKeys().stream()
            .anyMatch(key -> added.contains(name) || removed.contains(key.parent().table()))) {
          SharedTable.checkReferences(session, name, RowsRefused::new);
        }
      }
    }
  }

  private SharedTable table(String name, List<String> names) {
    SharedTable table = session.table(name).map(SharedTable::of).orElse(null);
    if (table == null || !table.names().equals(names)) {
      throw new RowsRefused("There is no table %s with the columns %s.".formatted(name, names));
    }
    return table;
  }

  private static Patch.Step step(Patch.Action action, MergeTarget target, Row values, int width) {
    return new Patch.Step(
        action,
        target,
        sink -> {
          Row row = new Row();
          for (int first = 0; first < values.size(); first += width) {
            row.clear();
            for (int i = 0; i < target.fields().size(); i++) {
              row.add(values, first + i);
            }
            sink.accept(row);
          }
        });
  }
}
