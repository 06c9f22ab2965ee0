package rds.view;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import rds.Failure;
import rds.Progress;
import rds.capture.PositionTable;
import rds.database.Database;
import rds.database.Ddl;
import rds.database.Session;
import rds.database.schema.Table;
import rds.merge.WriteTransaction;
import rds.remote.RemoteClient;
import rds.request.Requester;
import rds.request.RunOptions;
import rds.site.Site;
import rds.task.RequestTask;
import rds.task.TaskText;
import rds.task.TaskXml;

/** The local copies of one query's remote tables, whose names all start alike. */
final class LocalCopies {
  private static final long DROP_LOCK = "rds copies".hashCode();

  private final Site site;
  private final String database;
  private final RemoteSelect select;
  private final Map<String, LocalCopy> byUrl = new LinkedHashMap<>();
  private final Progress progress;

  /** Asks each remote site what it serves. */
  LocalCopies(Site site, String database, RemoteSelect select, Progress progress) {
    this.site = site;
    this.database = database;
    this.select = select;
    this.progress = progress;
    try (RemoteClient client = new RemoteClient(site.remotes(), site.home().scratch());
        Session session = site.databases().named(database).session()) {
      select
          .urls()
          .forEach(
              url -> byUrl.put(url, LocalCopy.describe(url, client, new Ddl(session), progress)));
    }
  }

  /** Whether the query's result is its one copy. */
  boolean isResult() {
    return select.isWholeTable() && byUrl.values().stream().noneMatch(LocalCopy::isNumbered);
  }

  /** Makes and fills the tables, which are named by number from 1; and gives the steps that did. */
  List<String> fill(IntFunction<String> names) {
    List<String> steps = new ArrayList<>();
    int number = 0;
    for (LocalCopy copy : byUrl.values()) {
      steps.addAll(copy.step(names.apply(++number)));
    }
    if (!steps.isEmpty()) {
      try (Requester requester =
          new Requester(
              site.databases(), site.documents(), site.remotes(), site.home().scratch())) {
        RequestTask task = TaskXml.request(TaskText.task(database, steps));
        Failure failure = requester.run(task, RunOptions.APPLY, progress).failure();
        if (failure != null) {
          throw failure;
        }
      }
    }
    return steps;
  }

  /** The query on the tables that {@link #fill} made. */
  String query(Session session, IntFunction<String> names) {
    return select.with(
        mention -> {
          Table table =
              session.table(names.apply(select.urls().indexOf(mention.url()) + 1)).orElseThrow();
          return requireNonNull(byUrl.get(mention.url())).from(table)
              + (mention.aliased()
                  ? ""
                  : " " + session.quote(new Ddl(session).unquoted(mention.name())));
        });
  }

  /** Drops the tables whose names pass a test. */
  static void drop(Database database, Predicate<String> test) {
    try (WriteTransaction transaction = WriteTransaction.open(database, DROP_LOCK)) {
      Session session = transaction.session();
      List<Table> tables =
          session.tables().stream()
              .filter(test)
              .flatMap(name -> session.table(name).stream())
              .toList();
      if (tables.isEmpty()) {
        return;
      }
      transaction.beginDdl();
      for (Table table : tables) {
        new PositionTable(session).forget(table);
        session.define("DROP TABLE " + table.sql());
      }
      transaction.beginWriting();
      transaction.commit();
    }
  }
}
