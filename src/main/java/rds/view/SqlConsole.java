package rds.view;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import rds.Progress;
import rds.database.DatedNames;
import rds.database.Query;
import rds.database.ResultColumn;
import rds.database.Session;
import rds.database.SqlErrors;
import rds.manage.Dependents;
import rds.site.Site;
import rds.site.databases.SiteDatabases;
import rds.site.tasks.Schedule;
import rds.value.Column;
import rds.value.Row;

/** Runs SQL statements at a site, for the command and for the admin's page. */
public final class SqlConsole {
  private static final DatedNames TEMPORARY = new DatedNames("rds_select_");

  private final Site site;
  private final Options options;
  private final Output output;
  private final Progress progress;

  /**
   * What statements cannot say themselves.
   *
   * @param database the name of the one to use; null for the default, or the URL that replaces it
   * @param periodic the schedule of a new periodic view
   * @param most how many rows a {@code SELECT} gives; 0 is all
   */
  public record Options(@Nullable String database, Schedule periodic, int most, String author) {}

  /** Where results go. */
  public interface Output {
    /** What a statement did, in a sentence. */
    void say(String outcome);

    /** Begins a result. The reader hands over its rows. */
    void rows(List<Column> columns, Consumer<Consumer<Row>> reader);
  }

  private record Located(String database, String table) {}

  public SqlConsole(Site site, Options options, Output output, Progress progress) {
    this.site = site;
    this.options = options;
    this.output = output;
    this.progress = progress;
  }

  /** Runs the statements in order, up to the first that fails. */
  public void run(String text) {
    try {
      SqlReader.read(text).forEach(this::run);
    } catch (DataAccessException e) {
      throw SqlErrors.failure("The database refused the statement", e);
    }
  }

  private void run(ViewStatement statement) {
    TableTasks tables = new TableTasks(site, options.author());
    Views views = new Views(site, options.author());
    if (statement instanceof ViewStatement.Select select) {
      select(select.select());
    } else if (statement instanceof ViewStatement.Access access) {
      Located at = locate(access.table());
      output.say(
          access.grant()
              ? tables.grant(at.database(), at.table(), access.grantees())
              : tables.revoke(at.database(), at.table(), access.grantees()));
    } else if (statement instanceof ViewStatement.CreateIndex index) {
      Located at = locate(index.table());
      output.say(tables.index(at.database(), index.name(), at.table()));
    } else if (statement instanceof ViewStatement.DropIndex drop) {
      Located at = locate(requireNonNullElse(drop.table(), ""));
      output.say(
          tables.dropIndex(at.database(), drop.name(), drop.table() == null ? null : at.table()));
    } else if (statement instanceof ViewStatement.CreateView view) {
      output.say(
          views.create(
              storedName(),
              view,
              view.live() ? new Schedule.Live() : options.periodic(),
              progress));
    } else if (statement instanceof ViewStatement.DropView drop) {
      Dependents.warning(new Dependents(site).ofView(drop.name())).ifPresent(output::say);
      output.say(views.drop(drop));
    }
  }

  /** Copies the remote tables for as long as the query takes. Nothing that it writes is kept. */
  private void select(RemoteSelect select) {
    String database = requireNonNullElse(options.database(), SiteDatabases.DEFAULT);
    LocalCopies copies = new LocalCopies(site, database, select, progress);
    String stem = TEMPORARY.next() + "_";
    copies.fill(number -> stem + number);
    try (Session session = site.databases().named(database).session()) {
      session.dialect().beginSnapshot(false);
      Query query =
          Query.of(copies.query(session, number -> stem + number)).limited(options.most());
      List<Column> columns = session.describe(query);
      List<ResultColumn> picks = ResultColumn.first(columns.stream().map(Column::type).toList());
      output.rows(columns, reader -> session.scan(query, picks, reader));
    } finally {
      Predicate<String> ours = table -> table.startsWith(stem) || TEMPORARY.isLeftover(table);
      LocalCopies.drop(
          site.databases().named(database), table -> ours.test(table.toLowerCase(Locale.ROOT)));
    }
  }

  /** A table's name may begin with that of one of the site's databases. */
  private Located locate(String table) {
    String[] parts = table.split("\\.", 2);
    return Optional.of(parts[0])
        .filter(first -> parts.length == 2)
        .flatMap(site.databases()::spelled)
        .map(database -> new Located(database, parts[1]))
        .orElseGet(() -> new Located(storedName(), table));
  }

  /** The database by a name that a stored task can use. */
  private String storedName() {
    return site.databases()
        .storedName(requireNonNullElse(options.database(), SiteDatabases.DEFAULT), output::say);
  }
}
