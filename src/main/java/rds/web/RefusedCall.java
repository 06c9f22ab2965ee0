package rds.web;

/** A call that the responder turns away, with words that any caller may see. */
final class RefusedCall extends Exception {
  private static final long serialVersionUID = 1;

  final int status;
  final String reason;

  RefusedCall(int status, String reason) {
    super(reason, null, false, false);
    this.status = status;
    this.reason = reason;
  }

  static RefusedCall busy() {
    return new RefusedCall(503, "This site is busy. Ask again in a few seconds.");
  }
}
