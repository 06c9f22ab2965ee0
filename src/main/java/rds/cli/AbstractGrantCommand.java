package rds.cli;

import picocli.CommandLine.Parameters;
import rds.report.ReportText;
import rds.site.Site;
import rds.site.access.Grants;
import rds.site.tasks.Document;

/** What {@code grant} and {@code revoke} share. */
abstract class AbstractGrantCommand extends Subcommand implements Runnable {
  @Parameters(index = "0", paramLabel = "TASK", description = "A response task.")
  private String task = "";

  @Parameters(
      index = "1",
      paramLabel = "anonymous|public|GROUP|ACCOUNT",
      description = "Anyone, with no token; every account; a group of them; or one account.")
  private String grantee = "";

  abstract void change(Grants grants, Document task, String grantee);

  @Override
  public void run() {
    try (Site site = open()) {
      Document named = site.documents().named(Document.Kind.RESPONSE, task);
      change(site.grants(), named, grantee);
      String readers = ReportText.readers(site.grants().of(named));
      say("\"%s\" may now be read by: %s".formatted(named.name(), readers));
    }
  }
}
