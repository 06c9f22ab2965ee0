package rds.respond;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import rds.Failure;

/**
 * What became of a call.
 *
 * @param delivered rows were asked for, and their stream was written to its end
 * @param failure in full detail, which is for this site's admins and never for the caller
 */
public record CallOutcome(long rows, boolean delivered, @Nullable Failure failure) {
  public static final CallOutcome NO_ROWS = new CallOutcome(0, false, null);

  static CallOutcome callerLeft(Exception cause) {
    return new CallOutcome(
        0, false, Failure.passing("The caller went away before the end.", cause));
  }

  /** The failure, unless the caller brought it about: by a wrong call, or by going away. */
  public Optional<Failure> ownFailure() {
    return Optional.ofNullable(failure)
        .filter(it -> !(it instanceof BadCall call && call.status < 500))
        .filter(it -> it.kind() != Failure.Kind.PASSING || !isFromIo(it));
  }

  public static boolean isFromIo(Failure failure) {
    return failure.getCause() instanceof IOException
        || failure.getCause() instanceof UncheckedIOException;
  }
}
