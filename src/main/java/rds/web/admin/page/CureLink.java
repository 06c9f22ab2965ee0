package rds.web.admin.page;

import rds.Cure;

/**
 * A cure as the admin gives it.
 *
 * @param advice what to know or do first; may be empty
 * @param label the words of the link; empty if the cure is on the page that shows it
 */
public record CureLink(String advice, String label, String href) {
  public static CureLink of(Cure cure) {
    String subject = Page.escaped(cure.subject());
    return switch (cure.action()) {
      case ADD_ACCOUNT -> link("Add an account", "accounts");
      case ROTATE_TOKEN -> link("Give it a new token", "accounts?account=" + subject + "#rotate");
      case ADD_DATABASE -> link("Add the database", "databases?name=" + subject + "#edit");
      case EDIT_DATABASE -> link("Edit the database", "databases/edit?database=" + subject);
      case ADD_REQUEST_TASK -> link("Add a request task", "requests/new");
      case ADD_RESPONSE_TASK -> link("Add a response task", "responses/new");
      case ADD_CONTENT -> link("Add a content", "contents/new");
      case ENABLE_CONTENT -> link("Open it, and enable it", "contents/" + subject);
      case NAME_REMOTE -> link("Add a remote with that name", "remotes?name=" + subject + "#edit");
      case STORE_LOGIN -> link("Store it with a remote", "remotes?scheme=Basic#edit");
      case GET_ACCESS ->
          new CureLink(
              "At the other site, grant the task to an account for this one.",
              "Store its token, or another secret",
              "remotes/edit?remote=" + subject);
      case TRUST_CA -> link("Trust its private CA", "remotes/edit?remote=" + subject);
      case ALLOW_PLAIN_HTTP -> advice("If the network is safe, tick \"Allow plain http\".");
      case CHANGE_SETTING -> link("Change " + cure.subject(), "settings#" + subject);
      case ALLOW_DELETES ->
          advice(
              "If that is right, choose \"Run, allowing deletes\" on the run's page, or raise <MaxDelete>.");
      case PROPOSE_TASK -> link("Have them proposed", "start/url?url=" + subject);
      case LIST_REMOTES -> link("See the remotes", "remotes");
      case LIST_RUNS -> link("See the runs", "runs");
      case SKIP_RUN ->
          advice("To replay without it, add %s to the runs to skip.".formatted(cure.subject()));
    };
  }

  private static CureLink link(String label, String href) {
    return new CureLink("", label, href);
  }

  private static CureLink advice(String advice) {
    return new CureLink(advice, "", "");
  }
}
