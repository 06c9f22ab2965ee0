package rds;

import java.io.Serializable;

/**
 * What mends a {@link Failure}. A terminal prints the command, and the admin links to the page that
 * does the same.
 *
 * @param subject what the action concerns, such as a setting's name; empty if nothing
 * @param command the advice for a terminal, as whole sentences
 */
public record Cure(Action action, String subject, String command) implements Serializable {
  /** The history stores these names. */
  public enum Action {
    ADD_ACCOUNT,
    ROTATE_TOKEN,
    ADD_DATABASE,
    EDIT_DATABASE,
    ADD_REQUEST_TASK,
    ADD_RESPONSE_TASK,
    ADD_CONTENT,
    /** The subject is the content's id. */
    ENABLE_CONTENT,
    NAME_REMOTE,
    STORE_LOGIN,
    /** The subject is the remote's prefix. */
    GET_ACCESS,
    /** The subject is the remote's prefix. */
    TRUST_CA,
    ALLOW_PLAIN_HTTP,
    CHANGE_SETTING,
    ALLOW_DELETES,
    /** The subject is the feed's URL. */
    PROPOSE_TASK,
    LIST_REMOTES,
    LIST_RUNS,
    SKIP_RUN;

    public Cure of(String subject, String command) {
      return new Cure(this, subject, command);
    }
  }
}
