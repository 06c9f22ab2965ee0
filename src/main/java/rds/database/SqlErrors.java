package rds.database;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientException;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.UncategorizedSQLException;
import rds.Failure;

/** Reads drivers' exceptions. */
public final class SqlErrors {
  private static final String NOISE =
      DatabaseEngine.ALL.stream().map(DatabaseEngine::messageNoise).collect(joining("|"));

  private SqlErrors() {}

  /** A failure that says what was being done, and then what the database said. */
  public static Failure failure(String doing, DataAccessException e) {
    SQLException cause = cause(e);
    String state = state(cause);
    int code = cause.getErrorCode();
    if (DatabaseEngine.ALL.stream().anyMatch(engine -> engine.isLockTimeout(state, code))) {
      return Failure.passing(
          doing
              + ": another session holds a lock, and RDS gave up waiting so that others need not wait"
              + " behind it. Try again when that session has ended.",
          e);
    }
    boolean passing =
        (cause instanceof SQLTransientException && !state.startsWith("HY"))
            || cause instanceof SQLRecoverableException
            || state.matches("08.*|40.*")
            || DatabaseEngine.ALL.stream().anyMatch(engine -> engine.isTransient(state, code));
    return new Failure(
        passing ? Failure.Kind.PASSING : Failure.Kind.FAILED, doing + ": " + text(cause), e);
  }

  /**
   * The same kind of error without the database's own words, which may quote a row. Those about a
   * statement's wording or a connection quote none.
   */
  public static DataAccessException withoutValues(DataAccessException e) {
    SQLException cause = cause(e);
    if (state(cause).matches("(08|42).*") || cause instanceof SQLRecoverableException) {
      return e;
    }
    String text =
        "error %s, whose text is withheld because it could quote a masked value. Run the SQL at the source to read it"
            .formatted(state(cause).isEmpty() ? cause.getErrorCode() : state(cause));
    return new UncategorizedSQLException(
        "",
        null,
        cause instanceof SQLTransientException
            ? new SQLTransientException(text, cause.getSQLState(), cause.getErrorCode())
            : new SQLException(text, cause.getSQLState(), cause.getErrorCode()));
  }

  /** Whether the login lacks a right, or the engine a feature. */
  public static boolean isForbidden(DataAccessException e) {
    String state = state(cause(e));
    return state.matches("(42|0A).*")
        || DatabaseEngine.ALL.stream().anyMatch(engine -> engine.isForbidden(state, code(e)));
  }

  /** Whether the error has nothing to do with the statement, so that trying again may help. */
  public static boolean isPassing(DataAccessException e) {
    return failure("", e).kind() == Failure.Kind.PASSING;
  }

  /** The vendor's own number for the error. */
  public static int code(DataAccessException e) {
    return cause(e).getErrorCode();
  }

  public static SQLException cause(DataAccessException e) {
    return e.getCause() instanceof SQLException cause ? cause : new SQLException(e.getMessage(), e);
  }

  public static String state(SQLException e) {
    return requireNonNullElse(e.getSQLState(), "");
  }

  /** The database's words on one line, without the parts that point into our own statements. */
  public static String text(SQLException e) {
    SQLException first =
        e instanceof SQLTransientException && e.getCause() instanceof SQLException cause
            ? cause
            : e;
    return String.valueOf(first.getMessage()).replaceAll(NOISE, "").replaceAll("\\s*\n\\s*", " ");
  }
}
