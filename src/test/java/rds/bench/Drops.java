package rds.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.util.List;
import rds.Words;
import rds.testing.Cable;
import rds.testing.Engine;
import rds.testing.Link;

/**
 * Times a first load through a line that keeps dropping, beside one through the same line whole.
 *
 * <p>Arguments: the rows, and the bytes between two drops.
 */
public final class Drops {
  private Drops() {}

  public static void main(String[] args) throws IOException {
    int rows = Integer.parseInt(args[0]);
    long interval = Long.parseLong(args[1]);
    People source = People.create(Engine.POSTGRES, Shape.PEOPLE, true);
    People copy = People.create(Engine.POSTGRES, Shape.PEOPLE, true);
    source.fill(1, rows);
    try (Served office = new Served();
        Served branch = new Served()) {
      office.site.ok("database", "add", "default", source.db().url());
      branch.site.ok("database", "add", "default", copy.db().url());
      office.site.response(
          "people", "<Task><SyncTable><Name>people</Name></SyncTable></Task>", "anonymous");
      office.start();
      try (Cable line = new Cable(URI.create(office.url).getPort())) {
        String url = "http://127.0.0.1:" + line.port() + "/RDSResponder?task=people";
        branch.site.request("people", "<Task>" + Link.step(url, "people", "id", "") + "</Task>");
        Figures figures = new Figures();
        figures.time("a sound line", () -> branch.command("run", "people"));
        long size = line.reset();
        copy.empty();
        line.breakEvery(interval, Cable.Break.CLOSE);
        figures.time("drops", () -> branch.command("run", "people"));
        assertThat(copy.fingerprint()).isEqualTo(source.fingerprint());
        figures.row(
            "%s: a first load by command, through a line that drops every %s"
                .formatted(source.title(rows), Words.bytes(interval)),
            List.of("drops"),
            "a sound line",
            "carried %.3f times its %s".formatted((double) line.reset() / size, Words.bytes(size)));
      }
    }
  }
}
