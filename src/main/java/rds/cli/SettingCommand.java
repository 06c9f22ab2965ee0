package rds.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import rds.Failure;
import rds.site.Site;
import rds.site.store.Setting;
import rds.site.store.Settings;

@Command(
    name = "setting",
    header = "List and change the site's settings.",
    synopsisSubcommandLabel = "COMMAND")
final class SettingCommand extends Subcommand {
  private static final String NAME = "As the list shows it.";

  @Command(header = "List every setting, with its value and meaning.")
  void list() {
    try (Site site = open()) {
      table(
          "",
          List.of("NAME", "VALUE", "MEANING"),
          List.of(Setting.values()),
          each -> List.of(each.label(), site.settings().shown(each), each.help()));
    }
  }

  @Command(
      header = "Change a setting.",
      footer = {"", "Example: rds setting set run-timeout 20m"})
  void set(
      @Parameters(paramLabel = "NAME", description = NAME) String name,
      @Parameters(paramLabel = "VALUE", description = "- reads it from standard input.")
          String value)
      throws IOException {
    Setting setting = Setting.named(name);
    String typed = value.equals("-") ? terminal().secret(Path.of("-")) : value;
    change(setting, settings -> settings.set(setting, typed));
  }

  @Command(header = "Put a setting back as it was on a new site.")
  void unset(@Parameters(paramLabel = "NAME", description = NAME) String name) {
    Setting setting = Setting.named(name);
    change(setting, settings -> settings.unset(setting));
  }

  /** TLS takes two commands, so a pair that does not work yet is told, and not refused. */
  private void change(Setting setting, Consumer<Settings> change) {
    try (Site site = open()) {
      change.accept(site.settings());
      say(setting.changed());
      try {
        if (setting.isTls()) {
          site.settings().tls();
        }
      } catch (Failure e) {
        note("The site cannot start like this. " + e.getMessage());
      }
    }
  }
}
