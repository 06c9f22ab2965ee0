package rds.remote;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import rds.Cure;
import rds.Failure;

/** A server answered with an error status. */
public final class HttpError extends Failure {
  private static final long serialVersionUID = 1;

  private final transient Download response;
  final @Nullable Instant retryAfter;

  HttpError(
      Kind kind,
      Download response,
      String message,
      @Nullable Cure cure,
      @Nullable Instant retryAfter) {
    super(kind, message, null, cure);
    this.response = response;
    this.retryAfter = retryAfter;
  }

  public int status() {
    return response.status();
  }

  public @Nullable String header(String name) {
    return response.header(name);
  }
}
