package rds.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import rds.Words;
import rds.testing.Engine;
import rds.testing.Link;
import tools.jackson.databind.JsonNode;

/**
 * A two-way task with 1% edited on each side, against a one-way task with the same 1% edited at its
 * source. Arguments: rows, rounds.
 */
final class TwoWay {
  private static final String ONE_WAY = "one way, 1% changed";
  private static final String DELETE = "<DeleteMissing>true</DeleteMissing>";

  private TwoWay() {}

  public static void main(String[] args) throws IOException {
    int rows = Integer.parseInt(args[0]);
    People source = People.create(Engine.POSTGRES, Shape.PEOPLE, true);
    People shop = People.create(Engine.POSTGRES, Shape.PEOPLE, true);
    People copy = People.create(Engine.POSTGRES, Shape.PEOPLE, true);
    source.fill(1, rows);
    try (Served office = new Served();
        Served branch = new Served()) {
      connect(office, source, branch, shop, copy);
      Figures figures = new Figures();
      figures.time("first one way", () -> branch.run("Copy"));
      figures.time("first", () -> branch.run("Shop"));
      shop.db().sql("VACUUM ANALYZE");
      long bytes = 0;
      // The first round only warms up.
      for (int round = 0; round <= Integer.parseInt(args[1]); round++) {
        Figures into = round == 0 ? new Figures() : figures;
        source.edit(100, 2 * round);
        shop.edit(100, 2 * round + 1);
        into.time(ONE_WAY, () -> expect(branch.run("Copy"), "updated", rows));
        into.time("both", () -> expect(branch.run("Shop"), "sent", rows));
        assertThat(shop.fingerprint()).isEqualTo(source.fingerprint());
        branch.run("Copy");
        // Both tasks are to start a round alike, after a run that changed nothing.
        branch.run("Copy");
        JsonNode[] quiet = new JsonNode[1];
        into.time("unchanged", () -> quiet[0] = branch.run("Shop"));
        bytes = quiet[0].required("bytes").asLong();
      }
      String title = source.title(rows) + ", both ways: ";
      figures.row(
          title + "1% edited on each side / unchanged",
          List.of("both", "unchanged"),
          ONE_WAY,
          "unchanged: %s; base: %s, for a table of %s"
              .formatted(Words.bytes(bytes), size(shop, "rds_base"), size(shop, "people")));
      figures.row(title + "first load", List.of("first"), "first one way", "");
    }
  }

  private static void connect(Served office, People source, Served branch, People shop, People copy)
      throws IOException {
    office.site.ok("database", "add", "default", source.db().url());
    branch.site.ok("database", "add", "default", shop.db().url());
    branch.site.ok("database", "add", "copy", copy.db().url());
    office.site.response(
        "People",
        "<Task><SyncTable><Name>people</Name><Key>id</Key><AllowInsert>people</AllowInsert>"
            + "<AllowUpdate>people</AllowUpdate><AllowDelete>people</AllowDelete></SyncTable></Task>");
    office.start();
    branch.start();
    String token = office.site.ok("account", "add", "shop");
    office.site.ok("grant", "People", "shop", "--write");
    branch.site.okPiped(token, "remote", "add", office.url + "/", "--token-file", "-");
    String url = office.url + "/RDSResponder?task=People";
    String bothWays = DELETE + "<WriteBack>Insert, Update, Delete</WriteBack>";
    branch.site.request("Shop", "<Task>" + Link.step(url, "people", "id", bothWays) + "</Task>");
    branch.site.request(
        "Copy",
        "<Task><Database>copy</Database>" + Link.step(url, "people", "id", DELETE) + "</Task>");
  }

  private static void expect(JsonNode report, String count, int rows) {
    assertThat(report.at("/steps/0/" + count).asInt()).isBetween(rows / 200, rows / 50);
  }

  private static String size(People people, String table) {
    return Words.bytes(
        Long.parseLong(people.db().rows("SELECT pg_total_relation_size('" + table + "')").get(0)));
  }
}
