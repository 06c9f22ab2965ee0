package rds.cli;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ParentCommand;
import rds.Failure;
import rds.site.Site;
import rds.site.store.Home;

/** What every command can reach: its terminal and its site. */
abstract class Subcommand {
  @SuppressWarnings("NullAway.Init") // picocli sets it.
  @ParentCommand
  private RootCommand root;

  Terminal terminal() {
    return root.terminal;
  }

  void say(String text) {
    terminal().say(text);
  }

  void note(String text) {
    terminal().note(text);
  }

  Home home() {
    return root.home();
  }

  Site open() {
    return Site.open(home(), Site.Use.COMMAND);
  }

  /** With a JDBC URL in place of the site's databases, if one is given. */
  Site open(@Nullable String database) {
    return Site.open(home(), new Site.Use(false, database));
  }

  void withSite(Consumer<Site> work) {
    try (Site site = open()) {
      work.accept(site);
    }
  }

  /** Prints a row for each item, or else notes {@code empty}. */
  <T> void table(
      String empty, List<String> headings, List<T> items, Function<T, List<String>> row) {
    terminal().table(empty, headings, items.stream().map(row).toList());
  }

  static String yesNo(boolean value) {
    return value ? "yes" : "no";
  }

  static int exitStatus(Failure failure) {
    return switch (failure.kind()) {
      case FAILED, PASSING -> 1;
      case WRONG -> 2;
      case UNFINISHED -> 3;
    };
  }
}
