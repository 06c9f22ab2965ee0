package rds.task;

/**
 * A responder's {@code ReceiveTable}: a request step that has no URL, since its rows come to it.
 */
public record ReceiveStep(PullStep step) implements ResponseTask.Step {
  /** As a {@code Value}, the caller's name. */
  public static final String ACCOUNT = ":account";
}
