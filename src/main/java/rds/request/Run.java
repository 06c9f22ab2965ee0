package rds.request;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.Progress;
import rds.database.Database;
import rds.database.Dialect;
import rds.database.Overtaken;
import rds.database.Refusal;
import rds.database.Session;
import rds.merge.Mapping;
import rds.merge.Merge;
import rds.merge.Outcome;
import rds.merge.Recorder;
import rds.merge.Scope;
import rds.merge.TableMerge;
import rds.merge.Target;
import rds.merge.WriteTransaction;
import rds.remote.Download;
import rds.request.RunOptions.Mode;
import rds.source.Command;
import rds.stream.RowSink;
import rds.task.Contents;
import rds.task.Pull;
import rds.task.RequestTask;
import rds.task.RunSql;
import rds.value.Scratch;

/** One run of a request task: fetch, then each step in order, then one commit. */
final class Run {
  /** What a run works with. */
  record Setting(
      RequestTask task,
      RunOptions options,
      Progress progress,
      Recorder recorder,
      Contents contents,
      Wire wire,
      Path scratch,
      @Nullable Cues cues) {
    /** What two runs of the task take turns by, in the database. */
    long lock() {
      return task.steps().toString().hashCode();
    }
  }

  /** How little a run tries to fetch. Each falls back on the next. */
  enum Thrift {
    FOLLOW,
    COMPARE,
    FETCH
  }

  private final Setting setting;
  private final Mode mode;
  private final WriteBack writeBack;
  private final List<RequestTask.Step> steps;
  private final Map<Pull, TableMerge> merges = new LinkedHashMap<>();
  private final Set<String> warnings = new LinkedHashSet<>();
  private @Nullable Cues cues;

  Run(Setting setting, Ledger ledger) {
    this.writeBack = new WriteBack(setting, ledger);
    this.setting = setting;
    this.mode = setting.options().mode();
    this.steps =
        setting.task().steps().stream()
            .filter(step -> mode != Mode.VERIFY || step instanceof Pull)
            .toList();
  }

  List<Outcome> outcomes() {
    return merges.entrySet().stream()
        .map(each -> writeBack.addTo(each.getKey(), each.getValue().outcome()))
        .toList();
  }

  List<String> warnings() {
    return List.copyOf(warnings);
  }

  /** What to wait on, once the run has committed, if any source gave a position. */
  Optional<Cues> cues() {
    return Optional.ofNullable(cues);
  }

  void on(Database database) {
    writeBack.settle(database);
    for (Thrift thrift : Thrift.values()) {
      try {
        Overtaken.retry(
            () -> {
              merges.clear();
              attempt(database, thrift);
              return true;
            });
        writeBack.send();
        return;
      } catch (Scope.Unsure e) {
        merges.clear();
      }
    }
    throw Failure.failed(
        "<Only> gives a key that the table spells otherwise, as in another letter case. Select it from the table itself.");
  }

  private void attempt(Database database, Thrift thrift) {
    try (WriteTransaction transaction =
        WriteTransaction.open(database, setting.lock(), setting.recorder(), setting.progress())) {
      Session session = transaction.session();
      Dialect dialect = session.dialect();
      Map<RunSql, Command> commands = new HashMap<>();
      for (RequestTask.Step step : steps) {
        if (step instanceof RunSql sql) {
          commands.put(
              sql, Command.of(sql, session, Map.of(), mode == Mode.APPLY && steps.size() == 1));
        }
      }
      Schema schema = new Schema(session, mode, warnings::add);
      try (Scratch scratch = new Scratch(setting.scratch());
          Choices choices = new Choices(setting, session, thrift, warnings::add);
          Fetcher fetcher = new Fetcher(setting, session, schema, thrift, choices, warnings::add)) {
        fetcher.openAll(steps);
        List<List<RequestTask.Step>> groups = groups();
        // Only a lone merge can keep from holding locks while it waits for the network.
        if (dialect.writerLocksAll()
            || groups.size() > 1
            || (fetcher.feeds().size() > 1
                && pulls(steps).stream().flatMap(Pull::lookups).findAny().isPresent())) {
          fetcher.feeds().forEach(Feed::await);
        }
        if (mode == Mode.VERIFY) {
          transaction.beginDdlOfWorkTables();
        } else {
          transaction.beginDdl();
        }
        Consumer<List<Pull>> prepare =
            pulls ->
                pulls.stream()
                    .filter(pull -> !merges.containsKey(pull))
                    .forEach(
                        pull ->
                            prepare(pull, session, schema, fetcher.feed(pull), choices, scratch));
        if (dialect.ddlCommits()) {
          prepare.accept(pulls(steps));
        }
        transaction.beginWriting();
        for (List<RequestTask.Step> group : groups) {
          if (group.get(0) instanceof RunSql sql) {
            setting.progress().begin("Running SQL");
            requireNonNull(commands.get(sql)).run(session);
            setting.recorder().ranSql();
          } else {
            prepare.accept(pulls(group));
            merge(pulls(group), session, fetcher, choices);
          }
        }
        transaction.check();
        writeBack.review(session);
        if (mode == Mode.APPLY) {
          Optional<Cues> next = choices.save();
          transaction.commit();
          cues = next.orElse(null);
          fetcher.feeds().forEach(Feed::committed);
        }
      }
    }
  }

  private void prepare(
      Pull step, Session session, Schema schema, Feed feed, Choices choices, Scratch scratch) {
    Mapping mapping = new Mapping(step, setting.contents(), feed.dataset(step).orElse(null));
    if (!session.dialect().ddlCommits() && schema.widens(step, mapping)) {
      // Adding a column locks the whole table until the commit.
      feed.await();
    }
    Target target = schema.prepare(step, mapping);
    if (mode == Mode.VERIFY && step.lookups().findAny().isPresent()) {
      // A row whose parent is missing too is one more difference.
      target = target.skipping();
    }
    merges.put(
        step,
        new TableMerge(
            session,
            step.feed().rowAlias(),
            target,
            choices.prepare(step, target, feed).orElse(null),
            scratch));
  }

  private void merge(List<Pull> group, Session session, Fetcher fetcher, Choices choices) {
    Merge.Rows rows =
        (first, sinks, locking) -> {
          Map<Feed, List<RowSink>> byFeed = new LinkedHashMap<>();
          for (int i = 0; i < sinks.size(); i++) {
            byFeed
                .computeIfAbsent(fetcher.feed(group.get(first + i)), any -> new ArrayList<>())
                .add(choices.narrowed(group.get(first + i), sinks.get(i)));
          }
          try {
            byFeed.forEach((feed, its) -> feed.read(its, locking));
          } catch (Download.Stalled e) {
            throw new Refusal("the download has stalled");
          }
        };
    Merge merge =
        new Merge(
            session,
            group.stream().map(merges::get).toList(),
            rows,
            setting.recorder(),
            setting.progress());
    List<TableMerge> insufficient =
        mode == Mode.VERIFY
            ? merge.list()
            : merge.apply(mode == Mode.DRY_RUN, setting.options().allowDeletes());
    if (!insufficient.isEmpty()) {
      throw new Scope.Unsure();
    }
  }

  /** Each {@code RunSQL} alone; consecutive sync steps together, until a table comes up again. */
  private List<List<RequestTask.Step>> groups() {
    List<List<RequestTask.Step>> groups = new ArrayList<>();
    Set<String> tables = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (RequestTask.Step step : steps) {
      String table =
          step instanceof Pull pull
              ? new Mapping(pull, setting.contents(), null).tableName().replaceFirst(".*\\.", "")
              : null;
      boolean looksBack = step instanceof Pull pull && pull.only() != null;
      if (table == null || looksBack || tables.isEmpty() || tables.contains(table)) {
        groups.add(new ArrayList<>());
        tables.clear();
      }
      groups.get(groups.size() - 1).add(step);
      if (table != null) {
        tables.add(table);
      }
    }
    return groups;
  }

  private static List<Pull> pulls(List<RequestTask.Step> steps) {
    return steps.stream().filter(Pull.class::isInstance).map(Pull.class::cast).toList();
  }
}
