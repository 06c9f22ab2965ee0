package rds.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import rds.site.access.Grants;
import rds.site.tasks.Document;

@Command(
    name = "revoke",
    header = "Undo a grant.",
    footer = {"", "Example: rds revoke People anonymous"})
final class RevokeCommand extends AbstractGrantCommand {
  @Option(names = "--write", description = "Take back only the right to write.")
  private boolean write;

  @Override
  void change(Grants grants, Document task, String grantee) {
    if (!grants.revoke(task, grantee, write)) {
      note("There was no such grant.");
    }
  }
}
