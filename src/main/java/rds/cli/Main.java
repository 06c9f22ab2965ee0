package rds.cli;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import rds.Failure;
import rds.Names;
import rds.site.store.FailureText;

/** Finds the command that is called, runs it, and turns what it throws into an exit status. */
public final class Main {
  private static final List<Class<? extends Subcommand>> COMMANDS =
      List.of(
          RunCommand.class,
          CopyCommand.class,
          VerifyCommand.class,
          ServeCommand.class,
          DemoCommand.class,
          CheckCommand.class,
          TaskCommand.class,
          ContentCommand.class,
          AccountCommand.class,
          GrantCommand.class,
          RevokeCommand.class,
          RemoteCommand.class,
          DatabaseCommand.class,
          TrackCommand.class,
          UntrackCommand.class,
          StatusCommand.class,
          ConflictsCommand.class,
          RunsCommand.class,
          UndoCommand.class,
          ReplayCommand.class,
          ExportCommand.class,
          SqlCommand.class,
          SharedCommand.class,
          SettingCommand.class,
          ApplyCommand.class,
          DumpCommand.class,
          ClusterCommand.class,
          BackupCommand.class,
          RestoreCommand.class,
          CompletionCommand.class);

  /** Lambdas for these would keep picocli's largest class out of the launcher's archive. */
  private record Errors(Terminal terminal)
      implements CommandLine.IParameterExceptionHandler, CommandLine.IExecutionExceptionHandler {
    @Override
    public int handleParseException(ParameterException wrong, String[] args) {
      return wrongCall(terminal, wrong);
    }

    @Override
    public int handleExecutionException(
        Exception thrown, CommandLine command, CommandLine.ParseResult parsed) {
      return fail(terminal, thrown);
    }
  }

  private Main() {}

  public static void main(String[] args) {
    QuickStart.prepare(called(args));
    System.exit(run(Terminal.system(), args));
  }

  /** Does one command, and answers its exit status. */
  public static int run(Terminal terminal, String... args) {
    CommandLine root = new CommandLine(new RootCommand(terminal));
    // Reflection is slow, so picocli sees only the command that is called, if there is one.
    String name = called(args) + "Command";
    List<Class<? extends Subcommand>> called =
        COMMANDS.stream().filter(each -> each.getSimpleName().equalsIgnoreCase(name)).toList();
    (called.isEmpty() || called.contains(CompletionCommand.class) ? COMMANDS : called)
        .forEach(root::addSubcommand);
    Errors errors = new Errors(terminal);
    root.setOut(terminal.out())
        .setErr(terminal.err())
        .setExpandAtFiles(false)
        .setUsageHelpWidth(100)
        .setParameterExceptionHandler(errors)
        .setExecutionExceptionHandler(errors);
    try {
      return root.execute(args.length == 0 ? new String[] {"--help"} : helpLast(args));
    } catch (LinkageError | VirtualMachineError e) {
      return fail(terminal, e);
    } finally {
      terminal.out().flush();
    }
  }

  private static String called(String[] args) {
    int at = args.length > 0 && args[0].startsWith("--home") ? (args[0].contains("=") ? 1 : 2) : 0;
    return at < args.length ? args[at] : "";
  }

  /** {@code rds help task add} means {@code rds task add --help}. */
  private static String[] helpLast(String[] args) {
    return args[0].equals("help")
        ? Stream.concat(Arrays.stream(args).skip(1), Stream.of("--help")).toArray(String[]::new)
        : args;
  }

  private static int wrongCall(Terminal terminal, ParameterException wrong) {
    CommandLine command = wrong.getCommandLine();
    Set<String> commands = command.getSubcommands().keySet();
    terminal.note(
        wrong instanceof CommandLine.UnmatchedArgumentException unmatched
                && !unmatched.isUnknownOption()
                && !commands.isEmpty()
            ? "There is no such command." + Names.hint(unmatched.getUnmatched().get(0), commands)
            : String.valueOf(wrong.getMessage()).replaceFirst("^Error: ", ""));
    terminal.err().print("Usage: " + command.getHelp().synopsis("Usage: ".length()));
    terminal.note("For more: " + command.getCommandSpec().qualifiedName() + " --help");
    return 2;
  }

  private static int fail(Terminal terminal, Throwable thrown) {
    Failure failure = FailureText.explain(thrown);
    terminal.note(failure.getMessage());
    return Subcommand.exitStatus(failure);
  }
}
