package rds.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import rds.Words;
import rds.testing.Engine;
import rds.testing.Link;

/**
 * Times runs of the people table with the journal off and on, in turn, between two served sites on
 * PostgreSQL.
 *
 * <p>Arguments: {@code load}, {@code changes} or {@code rewrite}; the rows; the rounds.
 */
public final class Journalling {
  private Journalling() {}

  public static void main(String[] args) throws IOException {
    String part = args.length > 0 ? args[0] : "load";
    int rows = args.length > 1 ? Integer.parseInt(args[1]) : 1_000_000;
    int rounds = args.length > 2 ? Integer.parseInt(args[2]) : 7;
    People source = People.create(Engine.POSTGRES, Shape.PEOPLE, true);
    People copy = People.create(Engine.POSTGRES, Shape.PEOPLE, true);
    source.fill(1, rows);
    try (Served office = new Served();
        Served branch = new Served()) {
      office.site.response(
          "People", "<Task><SyncTable><Name>people</Name></SyncTable></Task>", "anonymous");
      office.start("--db", source.db().url());
      branch.site.request(
          "People",
          "<Task>"
              + Link.step(office.url + "/RDSResponder?task=People", "people", "id", "")
              + "</Task>");
      branch.start("--db", copy.db().url());
      branch.run("People");
      Figures figures = new Figures();
      for (int turn = 0; turn < 2 * rounds + 1; turn++) {
        // Off, on, on, off: neither always follows the other. The first turn only warms the sites.
        String keep = turn / 2 % 2 == 0 ? "60d" : "off";
        branch.site.ok("setting", "set", "keep-journal", keep);
        if (part.equals("load")) {
          copy.empty();
        } else {
          source.edit(part.equals("rewrite") ? 1 : 100, turn);
          copy.settle();
        }
        figures.time(
            turn == 0 ? "warming" : keep.equals("off") ? "off" : "on", () -> branch.run("People"));
      }
      assertThat(copy.fingerprint()).isEqualTo(source.fingerprint());
      String what =
          Map.of("load", "a first load", "changes", "1% changed", "rewrite", "every row changed")
              .get(part);
      figures.row(
          source.title(rows) + ": the journal on " + what,
          List.of("on"),
          "off",
          part.equals("load")
              ? "its entry: "
                  + Words.bytes(Files.size(branch.site.home.folder().resolve("journal/1.journal")))
              : "");
    }
  }
}
