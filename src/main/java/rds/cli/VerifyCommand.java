package rds.cli;

import picocli.CommandLine.Command;
import rds.request.RunOptions;
import rds.request.RunOptions.Mode;

@Command(
    name = "verify",
    header = "Compare a copy with its source, and write nothing.",
    description =
        "Lists the rows that are missing here, extra here, or different. Exits 3 if there are any.",
    footer = {"", "Example: rds verify People"})
final class VerifyCommand extends AbstractRunCommand {
  @Override
  RunOptions options() {
    return new RunOptions(Mode.VERIFY, null, false);
  }
}
