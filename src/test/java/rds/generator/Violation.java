package rds.generator;

/** A broken promise. Cases that fail in the same way have the same kind. */
final class Violation extends RuntimeException {
  private static final long serialVersionUID = 1;

  final String kind;

  Violation(String kind, Object detail) {
    super(kind + "\n" + detail);
    this.kind = kind;
  }

  /** The start of a message, without the names and numbers of one case. */
  static String gist(String message) {
    String gist =
        String.valueOf(message).replaceAll("\"[^\"]*\"|\\d+", "_").replaceAll("\\s+", " ");
    return gist.substring(0, Math.min(gist.length(), 110));
  }
}
