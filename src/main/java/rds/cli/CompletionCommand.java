package rds.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "completion",
    header = "Print a script with which bash and zsh complete commands and options.",
    footer = {"", "Example: source <(rds completion)"})
final class CompletionCommand extends Subcommand implements Runnable {
  @SuppressWarnings("NullAway.Init") // picocli sets it.
  @Spec
  private CommandSpec spec;

  @Override
  public void run() {
    say(AutoComplete.bash("rds", spec.root().commandLine()));
  }
}
