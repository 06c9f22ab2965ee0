package rds.request.tables;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.RowCallbackHandler;
import rds.Failure;
import rds.database.Database;
import rds.database.OwnTable;
import rds.database.Session;
import rds.database.SqlErrors;
import rds.merge.WriteTransaction;

/**
 * Remembers which columns each step has filled. They are kept in the target database, where every
 * node finds them. Each step also has a file in the folder, since the login may be unable to create
 * a table, and a restored backup may be older than the step.
 */
record CopiedColumns(Path folder) {
  private static final OwnTable TABLE =
      OwnTable.of(
          "rds_columns",
          "Noticing columns that a source no longer sends",
          "step BIGINT NOT NULL, copied BIGINT NOT NULL, PRIMARY KEY (step, copied)");

  /** A refused query spoils the session's transaction, which must have nothing left to commit. */
  Map<Long, Set<Long>> read(Session session, Set<Long> steps) throws IOException {
    Map<Long, Set<Long>> columns = new HashMap<>();
    for (long step : steps) {
      Set<Long> its = new HashSet<>();
      if (Files.exists(file(step))) {
        Files.readAllLines(file(step)).stream()
            .filter(line -> line.matches("-?\\d+"))
            .forEach(line -> its.add(Long.valueOf(line)));
      }
      columns.put(step, its);
    }
    try {
      if (session.locate(TABLE.name()).isPresent()) {
        String sql = "SELECT step, copied FROM rds_columns WHERE step IN " + list(steps);
        RowCallbackHandler add =
            row -> requireNonNull(columns.get(row.getLong(1))).add(row.getLong(2));
        session.jdbc().query(sql, add);
      }
    } catch (DataAccessException e) {
      // If the table is another login's, the files stand in for it.
      Failure failure = SqlErrors.failure("Reading rds_columns failed", e);
      if (failure.kind() == Failure.Kind.PASSING) {
        throw failure;
      }
    }
    return columns;
  }

  /** Replaces what is remembered of these steps. */
  void write(Database database, long lock, Map<Long, Set<Long>> columns) throws IOException {
    writeTable(database, lock, columns);
    Files.createDirectories(folder);
    for (Map.Entry<Long, Set<Long>> step : columns.entrySet()) {
      Files.write(file(step.getKey()), step.getValue().stream().map(String::valueOf).toList());
    }
  }

  private static void writeTable(Database database, long lock, Map<Long, Set<Long>> columns) {
    try (WriteTransaction transaction = WriteTransaction.open(database, lock)) {
      Session session = transaction.session();
      transaction.beginDdl();
      TABLE.prepare(session);
      transaction.beginWriting();
      session.update("DELETE FROM rds_columns WHERE step IN " + list(columns.keySet()));
      List<Object[]> rows = new ArrayList<>();
      columns.forEach((step, its) -> its.forEach(column -> rows.add(new Object[] {step, column})));
      session.jdbc().batchUpdate("INSERT INTO rds_columns (step, copied) VALUES (?, ?)", rows);
      transaction.commit();
    } catch (DataAccessException | Failure e) {
      // The files stand in for it.
    }
  }

  private Path file(long step) {
    return folder.resolve(Long.toHexString(step));
  }

  private static String list(Set<Long> steps) {
    return steps.stream().map(String::valueOf).collect(joining(", ", "(", ")"));
  }
}
