package rds.remote;

import org.jspecify.annotations.Nullable;
import rds.Cure;
import rds.Failure;

/** A server answered with an error status. */
public final class Refused extends Failure {
  private static final long serialVersionUID = 1;

  private final int status;

  Refused(Kind kind, int status, String message, @Nullable Cure cure) {
    super(kind, message, null, cure);
    this.status = status;
  }

  public int status() {
    return status;
  }
}
