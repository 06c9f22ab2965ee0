package rds;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A failure whose message is written for the user: what was being done, where, and the cure. */
public class Failure extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Who or what can mend it. */
  public enum Kind {
    /** The task or the call is wrong, and will stay so until someone edits it. */
    WRONG,
    /** The data, a database or the other site is at fault. */
    FAILED,
    /** A network fault or overload, which is worth a quick retry. */
    PASSING,
    /** This site has committed its steps, and one at another site then failed. */
    UNFINISHED
  }

  private final Kind kind;
  private boolean fitForCaller;
  private final @Nullable Cure cure;

  /** A message that ends with that of its cause has the same cure. */
  public Failure(Kind kind, String message, @Nullable Throwable cause) {
    this(kind, message, cause, cause instanceof Failure inner ? inner.cure : null);
  }

  /** The cure counts only if the message ends with its command. */
  public Failure(Kind kind, String message, @Nullable Throwable cause, @Nullable Cure cure) {
    super(message, cause);
    this.kind = kind;
    this.cure = cure != null && message.endsWith(cure.command()) ? cure : null;
  }

  public static Failure wrong(String message) {
    return new Failure(Kind.WRONG, message, null);
  }

  /** A fault in the data, in RDS's own words. A site that sent the data may be told them. */
  public static Failure failed(String message) {
    Failure failure = new Failure(Kind.FAILED, message, null);
    failure.fitForCaller = true;
    return failure;
  }

  public static Failure failed(String message, Throwable cause) {
    return new Failure(Kind.FAILED, message, cause);
  }

  public static Failure passing(String message, @Nullable Throwable cause) {
    return new Failure(Kind.PASSING, message, cause);
  }

  /** The same failure, whose message goes on with the cure's command. */
  public Failure curedBy(Cure next) {
    Failure cured = new Failure(kind, getMessage() + " " + next.command(), getCause(), next);
    cured.fitForCaller = fitForCaller;
    return cured;
  }

  /** False unless it is known that the message shows nothing of this site's database or disk. */
  public boolean isFitForCaller() {
    return fitForCaller;
  }

  public Optional<Cure> cure() {
    return Optional.ofNullable(cure);
  }

  /** The message without its cure. */
  public String problem() {
    int end = getMessage().length() - cure().map(known -> known.command().length()).orElse(0);
    return getMessage().substring(0, end).stripTrailing();
  }

  public Kind kind() {
    return kind;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
