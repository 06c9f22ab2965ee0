package rds.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import rds.site.access.Grants;
import rds.site.tasks.Document;

@Command(
    name = "grant",
    header = "Let someone call a response task.",
    footer = {"", "Example: rds grant People branch"})
final class GrantCommand extends AbstractGrantCommand {
  @Option(
      names = "--write",
      description = "Let a named account write too, where the task takes rows.")
  private boolean write;

  @Override
  void change(Grants grants, Document task, String grantee) {
    grants.grant(task, grantee, write);
  }
}
