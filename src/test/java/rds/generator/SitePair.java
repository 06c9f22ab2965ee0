package rds.generator;

import java.nio.file.Path;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import rds.Failure;
import rds.Progress;
import rds.capture.triggers.Tracking.By;
import rds.report.Json;
import rds.request.RunOptions;
import rds.site.Site;
import rds.site.history.RunDetail;
import rds.site.history.RunHistory;
import rds.site.history.RunRecord;
import rds.site.runs.RunRequest;
import rds.site.tasks.Document;
import rds.site.tasks.Documents;
import rds.testing.Engine;
import rds.testing.LoggingServers;
import rds.testing.TestDb;
import rds.testing.TestSite;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A responder and a requester, with a database of each engine. They stay open from case to case,
 * with their pools, as serving sites do.
 */
final class SitePair implements AutoCloseable {
  static final String REMOTE = "office";
  static final String PLAIN_LOGIN = "table_owner";
  private static final String ACCOUNT = "branch";

  final Map<Engine, LiveDatabase> sources = new EnumMap<>(Engine.class);
  final Map<Engine, LiveDatabase> copies = new EnumMap<>(Engine.class);
  private final TestSite office;
  private final TestSite branch;
  private final Map<String, String> published = new HashMap<>();

  /** The databases that are tracked by log, which emptying them does not undo. */
  private final Set<String> logged = new TreeSet<>();

  /** How the next case tracks its tables. */
  By by = By.TRIGGERS;

  private Transcript transcript = new Transcript();
  private long lastRun;

  SitePair(Path folder, List<Engine> engines) {
    office = new TestSite(folder.resolve("office"));
    branch = new TestSite(folder.resolve("branch"));
    for (Engine engine : engines) {
      sources.put(engine, addDatabase(office, LoggingServers.fresh(engine), "source"));
      copies.put(engine, addDatabase(branch, engine.fresh(), "copy"));
      branch.ok("database", "add", sourceAtBranch(engine), sources.get(engine).url);
    }
    String token = office.ok("account", "add", ACCOUNT);
    String url = office.serve().url("/RDSResponder");
    branch.okPiped(token, "remote", "add", url, "--name", REMOTE, "--token-file", "-");
  }

  private static LiveDatabase addDatabase(TestSite site, TestDb db, String side) {
    Engine engine = db.engine();
    LiveDatabase database = new LiveDatabase(db, side);
    site.ok("database", "add", engine.name(), database.url);
    if (engine == Engine.POSTGRES) {
      database.sql(
          "DO $$ BEGIN CREATE ROLE "
              + PLAIN_LOGIN
              + " LOGIN REPLICATION; EXCEPTION WHEN duplicate_object THEN END $$");
      site.ok("database", "add", PLAIN_LOGIN, database.url.replace("=postgres", "=" + PLAIN_LOGIN));
    }
    return database;
  }

  /** Removes the last case's tasks, and starts another. */
  void reset(Transcript next) {
    transcript = next;
    published.clear();
    logged.forEach(database -> office.ok("untrack", "--all", "--db", database));
    logged.clear();
    for (Site site : List.of(office.site(), branch.site())) {
      site.documents().list(Document.Kind.REQUEST).forEach(site.documents()::remove);
      site.documents().list(Document.Kind.RESPONSE).forEach(site.documents()::remove);
    }
  }

  void track(CaseModel model, TableModel table) {
    String database = sourceName(model);
    noteTracking(table.name, database);
    office.site().databases().tracking(database, all -> all.track(table.name, List.of(), by));
  }

  private void noteTracking(String tables, String database) {
    transcript.add("rds", "track " + tables + " --by " + by.word());
    if (by == By.LOG) {
      logged.add(database);
    }
  }

  /** The name by which the branch reads a source itself. */
  static String sourceAtBranch(Engine engine) {
    return "source_" + engine;
  }

  /** Runs the statements that the command asks for, as an administrator would. */
  void trackAll(Engine source) {
    noteTracking("--all", source.name());
    String[] track = {"track", "--all", "--by", by.word(), "--db", source.name()};
    TestSite.Result first = office.rds(track);
    if (first.status() != 0) {
      first.err().lines().filter(line -> line.endsWith(";")).forEach(sources.get(source)::sql);
      office.ok(track);
    }
  }

  void serve(String name, String database, String steps) {
    put(Document.Kind.RESPONSE, name, database, steps);
  }

  /** Stores the tasks that have changed, and runs the request task. */
  RunResult run(CaseTasks tasks, boolean dryRun) {
    CaseModel model = tasks.model();
    tasks.responses().forEach((name, steps) -> serve(name, sourceName(model), steps));
    String database = model.plainLogin ? PLAIN_LOGIN : model.copy.name();
    return run(tasks.name(), database, tasks.request(), dryRun);
  }

  RunResult run(String name, String database, String steps, boolean dryRun) {
    put(Document.Kind.REQUEST, name, database, steps);
    Site site = branch.site();
    RunOptions options =
        dryRun ? new RunOptions(RunOptions.Mode.DRY_RUN, null, false) : RunOptions.APPLY;
    RunRequest order =
        RunRequest.of(site.documents().named(Document.Kind.REQUEST, name), options, "test");
    return perform(
        dryRun ? "run --dry-run" : "run", () -> site.runner().run(order, new Progress()));
  }

  RunResult undo(long run) {
    Site site = branch.site();
    return perform(
        "undo " + run, () -> site.runner().run(site.recovery().undo(run, "test"), new Progress()));
  }

  RunResult replay(long since) {
    Site site = branch.site();
    return perform(
        "replay --since " + since,
        () -> site.runner().run(site.recovery().replay(since, Set.of(), "test"), new Progress()));
  }

  private static String sourceName(CaseModel model) {
    return model.plainSourceLogin ? PLAIN_LOGIN : model.source.name();
  }

  private void put(Document.Kind kind, String name, String database, String steps) {
    String xml = "<Task><Database>%s</Database>%s\n</Task>".formatted(database, steps);
    if (xml.equals(published.put(kind + name, xml))) {
      return;
    }
    transcript.add("rds", "task add " + kind + " " + name + "\n" + xml);
    Site site = (kind == Document.Kind.RESPONSE ? office : branch).site();
    Document task = site.documents().put(kind, new Documents.Edit(name, xml), "test");
    if (kind == Document.Kind.RESPONSE) {
      site.grants().grant(task, ACCOUNT, xml.contains("<AllowInsert>"));
    }
  }

  /** Reads the result from what {@code --json} prints. */
  private RunResult perform(String command, Supplier<RunDetail> work) {
    transcript.add("rds", command);
    String printed;
    try {
      printed = Json.run(work.get());
    } catch (Failure refusal) {
      printed = Json.refusal(refusal);
    }
    transcript.add("rds", "-- " + printed);
    JsonNode json = JsonMapper.shared().readTree(printed);
    long changed = 0;
    long growth = 0;
    Set<String> badRows = new TreeSet<>();
    for (JsonNode step : json.path("steps")) {
      for (String count : List.of("inserted", "updated", "deleted", "linked", "sent")) {
        changed += step.path(count).asLong(0);
      }
      growth += step.get("inserted").asLong() - step.get("deleted").asLong();
      for (JsonNode row : step.path("rows")) {
        if (row.get("row").asString().equals("bad")) {
          badRows.add(step.get("table").asString() + " " + row.get("key").asString());
        }
      }
    }
    int exit = Map.of("ok", 0, "partial", 3, "failed", 1).get(json.get("status").asString());
    return new RunResult(
        exit, json.path("error").asString(""), changed, growth, badRows, newRuns());
  }

  /** A write-back's keys are stored by runs of their own. */
  private List<Long> newRuns() {
    List<RunRecord> runs =
        branch.site().runs().list(new RunHistory.Filter(null, null, null, 20)).stream()
            .filter(run -> run.id() > lastRun)
            .toList();
    lastRun = runs.stream().mapToLong(RunRecord::id).max().orElse(lastRun);
    return runs.stream().filter(run -> run.changed() > 0).map(RunRecord::id).sorted().toList();
  }

  @Override
  public void close() {
    branch.close();
    office.close();
    sources.values().forEach(LiveDatabase::close);
    copies.values().forEach(LiveDatabase::close);
  }
}
