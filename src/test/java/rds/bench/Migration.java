package rds.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.util.List;
import rds.testing.Engine;
import rds.testing.Link;

/**
 * Times a first load from MariaDB into an empty table on PostgreSQL, beside pgloader's.
 *
 * <p>Arguments: the rows, and the rounds.
 */
public final class Migration {
  private Migration() {}

  public static void main(String[] args) throws IOException {
    int rows = Integer.parseInt(args[0]);
    People source = People.create(Engine.MARIADB, Shape.PEOPLE, true);
    People copy = People.create(Engine.POSTGRES, Shape.PEOPLE, true);
    source.fill(1, rows);
    try (Served office = new Served();
        Served branch = new Served()) {
      office.site.ok("database", "add", "default", source.db().url());
      office.site.response(
          "people", "<Task><SyncTable><Name>people</Name></SyncTable></Task>", "anonymous");
      office.start();
      branch.site.ok("database", "add", "default", copy.db().url());
      branch.site.ok("database", "add", "maria", source.db().url());
      String step = Link.step(office.url + "/RDSResponder?task=people", "people", "id", "");
      branch.site.request("site", "<Task>" + step + "</Task>");
      branch.site.request(
          "from", "<Task>" + step.replaceFirst("<URL>.*</URL>", "<From>maria</From>") + "</Task>");
      branch.command("run", "site"); // This only warms the serving site.

      Figures figures = new Figures();
      for (int round = Integer.parseInt(args[1]); round > 0; round--) {
        for (String way : List.of("site", "from", "pgloader")) {
          copy.empty();
          figures.time(
              way,
              way.equals("pgloader")
                  ? () -> Served.shell(pgloader(source, copy, branch))
                  : () -> branch.command("run", way));
          String sums = "SELECT count(*), sum(visits), count(notes) FROM people";
          assertThat(copy.db().rows(sums)).as(way).isEqualTo(source.db().rows(sums));
        }
      }
      figures.row(
          "MariaDB to " + copy.title(rows) + ": a command, from a site / with `From`",
          List.of("site", "from"),
          "pgloader",
          "");
    }
  }

  private static String pgloader(People source, People copy, Served scratch) {
    URI from = URI.create(source.db().url().substring("jdbc:".length()));
    URI to = URI.create(copy.db().url().substring("jdbc:".length()));
    return """
        cd '%s' && cat > people.load <<'END' && pgloader --quiet --root-dir "$PWD" people.load
        LOAD DATABASE FROM mysql://root@127.0.0.1:%d%s INTO postgresql://postgres@127.0.0.1:%d%s
        WITH data only ALTER SCHEMA '%s' RENAME TO 'public';
        END"""
        .formatted(
            scratch.folder,
            from.getPort(),
            from.getPath(),
            to.getPort(),
            to.getPath(),
            from.getPath().substring(1));
  }
}
