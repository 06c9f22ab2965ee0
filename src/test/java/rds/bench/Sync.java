package rds.bench;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import rds.Words;
import rds.testing.Engine;
import rds.testing.Link;
import tools.jackson.databind.JsonNode;

/**
 * Times a first load, a run with nothing changed, and one with 1% changed, beside the engine's own
 * dump and load.
 *
 * <p>Arguments: the rounds; the engines, separated by commas; then each a {@link Shape} and its
 * rows, such as {@code wide=50000}.
 */
public final class Sync {
  private static final String PIPE = "dump and load";
  private static final String PT_TABLE_SYNC = "`pt-table-sync`";
  private static final List<String> PHASES = List.of("load", "none", "some");

  private final Served branch;
  private final People source;
  private final People copy;
  private final People piped;
  private final int rows;
  private final String name;
  private final Figures figures = new Figures();
  private final Map<String, String> bytes = new HashMap<>();
  private int edits;

  private Sync(Served office, Served branch, String url, Engine engine, Shape shape, int rows) {
    this.branch = branch;
    this.rows = rows;
    name = engine + "_" + shape + "_" + rows;
    source = People.create(engine, shape, true);
    copy = People.create(engine, shape, shape != Shape.UNINDEXED);
    piped = People.create(engine, shape, shape != Shape.UNINDEXED);
    source.fill(1, rows);
    office.site.ok("database", "add", name, source.db().url());
    branch.site.ok("database", "add", name, copy.db().url());
    String from = shape == Shape.QUERY ? "<SQL>SELECT * FROM $</SQL>" : "<Name>$</Name>";
    office.site.response(
        name, task("<SyncTable>" + from + "<RowAlias>$</RowAlias></SyncTable>"), "branch");
    branch.site.request(
        name,
        task(
            Link.step(
                url + "/RDSResponder?task=" + name, "$", shape.key(), "<RowAlias>$</RowAlias>")));
  }

  public static void main(String[] args) throws IOException {
    try (Served office = new Served();
        Served branch = new Served()) {
      String token = office.site.ok("account", "add", "branch");
      office.start();
      branch.start();
      try (FarLink far = new FarLink(office.url)) {
        for (String url : List.of(office.url, far.url())) {
          branch.site.okPiped(token, "remote", "add", url, "--token-file", "-");
        }
        for (String engine : args[1].toUpperCase(Locale.ROOT).split(",", -1)) {
          for (String each : List.of(args).subList(2, args.length)) {
            String[] parts = each.toUpperCase(Locale.ROOT).split("=", -1);
            Shape shape = Shape.valueOf(parts[0]);
            String url = shape == Shape.FAR ? far.url() : office.url;
            new Sync(office, branch, url, Engine.valueOf(engine), shape, Integer.parseInt(parts[1]))
                .measure(Integer.parseInt(args[0]));
          }
        }
      }
    }
  }

  private void measure(int rounds) {
    boolean headline = source.shape() == Shape.PEOPLE && rows == 1_000_000;
    boolean scripted = headline && source.db().engine() == Engine.POSTGRES;
    boolean checksummed = headline && source.db().engine() == Engine.MARIADB;
    if (!isHuge()) { // These runs only warm the two sites.
      branch.run(name);
      source.edit(100, ++edits);
      branch.run(name);
    }
    for (int round = 0; round < rounds; round++) {
      figures.time(PIPE, () -> Served.shell(source.pipeTo(piped)));
      piped.empty();
      phases("site", () -> branch.run(name));
      if (!isHuge()) {
        phases("command", () -> branch.command("run", name));
      }
      if (checksummed) {
        figures.time(PT_TABLE_SYNC, () -> Served.shell(source.tableSyncTo(copy)));
      }
      if (scripted) {
        copy.settle();
        figures.time("a hand-tuned `psql` script", () -> Served.shell(source.scriptTo(copy)));
        source.edit(100, ++edits);
        figures.time("the `psql` script", () -> Served.shell(source.scriptTo(copy)));
      }
    }
    assertThat(copy.fingerprint()).isEqualTo(source.fingerprint());
    if (!isHuge()) {
      assertThat(branch.command("verify", name).required("status").asString()).isEqualTo("ok");
    }
    source.empty();
    copy.empty();
    print(scripted, checksummed);
  }

  /** Starting and warming a JVM count for nothing at this size. */
  private boolean isHuge() {
    return rows > 1_000_000;
  }

  private void phases(String way, Supplier<JsonNode> run) {
    copy.empty();
    time(way + "load", run, "inserted", rows);
    copy.settle();
    // A table is skipped from the third run that finds nothing changed.
    branch.run(name);
    branch.run(name);
    time(way + "none", run, "updated", 0);
    source.edit(100, ++edits);
    time(way + "some", run, "updated", rows / 100);
  }

  private void time(String what, Supplier<JsonNode> run, String count, int expected) {
    figures.time(
        what,
        () -> {
          JsonNode report = run.get();
          assertThat(report.at("/steps/0/" + count).asInt()).isEqualTo(expected);
          bytes.put(what, Words.bytes(report.required("bytes").asLong()));
        });
  }

  private void print(boolean scripted, boolean checksummed) {
    String title = source.title(rows);
    List<String> site = PHASES.stream().map("site"::concat).toList();
    figures.row(
        title + ": site", site, PIPE, site.stream().map(bytes::get).collect(joining(" / ")));
    if (!isHuge()) {
      figures.row(title + ": command", PHASES.stream().map("command"::concat).toList(), PIPE, "");
    }
    if (scripted) {
      figures.row(
          title + ": nothing changed", List.of("sitenone"), "a hand-tuned `psql` script", "");
      figures.row(title + ": 1% changed", List.of("sitesome"), "the `psql` script", "");
    }
    if (checksummed) {
      figures.row(title + ": nothing changed", List.of("sitenone"), PT_TABLE_SYNC, "");
    }
  }

  /** A step for each table, which it calls $. */
  private String task(String step) {
    return source.shape().tables().stream()
        .map(table -> step.replace("$", table))
        .collect(joining("", "<Task><Database>" + name + "</Database>", "</Task>"));
  }
}
