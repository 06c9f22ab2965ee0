package rds.site.store;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.sql.SQLException;
import java.util.Arrays;
import org.springframework.core.NestedExceptionUtils;
import rds.Failure;

/** Puts whatever was thrown into words for the user. */
public final class FailureText {
  private FailureText() {}

  public static Failure explain(Throwable thrown) {
    for (Throwable each = thrown; each != null; each = each.getCause()) {
      if (each instanceof Failure failure) {
        return failure;
      }
    }
    Throwable cause = NestedExceptionUtils.getMostSpecificCause(thrown);
    if (cause instanceof NoSuchFileException e) {
      return Failure.wrong("There is no file or folder " + e.getFile() + ". Check the path.");
    } else if (cause instanceof AccessDeniedException e) {
      return Failure.wrong("This user may not use " + e.getFile() + ". Check who owns it.");
    } else if (cause instanceof FileAlreadyExistsException e) {
      return Failure.wrong("The file " + e.getFile() + " is in the way. Choose another path.");
    } else if (cause instanceof OutOfMemoryError) {
      return Failure.failed("Java ran out of memory. Give it more, as in JAVA_OPTS=-Xmx2g.", cause);
    } else if (cause instanceof IOException || cause instanceof SQLException) {
      return Failure.failed(requireNonNullElse(cause.getMessage(), cause.toString()), cause);
    }
    String place =
        Arrays.stream(cause.getStackTrace())
            .filter(frame -> frame.getClassName().startsWith("rds."))
            .map(frame -> " (" + frame.getFileName() + ":" + frame.getLineNumber() + ")")
            .findFirst()
            .orElse("");
    return Failure.failed("RDS met a fault of its own. Please report it: " + cause + place, cause);
  }
}
