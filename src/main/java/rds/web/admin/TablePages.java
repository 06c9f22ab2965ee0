package rds.web.admin;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.ModelAndView;
import rds.Failure;
import rds.capture.log.TrackedTables;
import rds.capture.triggers.Tracking.By;
import rds.database.Query;
import rds.database.ResultColumn;
import rds.database.Session;
import rds.database.TableNames;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.report.ReportText;
import rds.site.Site;
import rds.site.databases.SiteDatabases;
import rds.site.store.FailureText;
import rds.source.TableLookup;
import rds.value.Column;
import rds.web.admin.page.Listing;
import rds.web.admin.page.Page;
import rds.web.admin.page.PageAnswers;

/** A database's tables, the rows in them, and the buttons that track them. */
@Controller
@RequestMapping("/admin/databases")
record TablePages(Site site) {

  /** Also where a task is started from a table. */
  @GetMapping("/tables")
  ModelAndView tables(@RequestParam(defaultValue = SiteDatabases.DEFAULT) String database) {
    Supplier<ModelAndView> empty =
        () ->
            PageAnswers.show("tables")
                .addObject("databases", site.databases().list())
                .addObject("database", database);
    return PageAnswers.attempt(
        () -> {
          List<String> names = site.databases().inSession(database, TableNames::all);
          ModelAndView page = empty.get().addObject("tables", Listing.of(names, n -> n));
          try {
            return site.databases()
                .tracking(
                    database,
                    all ->
                        page.addObject("tracked", all.list())
                            .addObject("offersLog", all.offersLog()));
          } catch (Failure | DataAccessException e) {
            // A login that may only read the application's tables can still serve them.
            return page.addObject("untrackable", FailureText.explain(e).problem());
          }
        },
        empty);
  }

  @GetMapping("/rows")
  ModelAndView rows(@RequestParam String database, @RequestParam String table) {
    Function<Session, ModelAndView> page =
        session ->
            rows(session, TableLookup.require(session, table, Failure::wrong))
                .addObject("database", database)
                .addObject("table", table);
    return PageAnswers.attempt(
        () -> site.databases().inSession(database, page), () -> tables(database));
  }

  @PostMapping("/track")
  ModelAndView track(
      @RequestParam String database,
      @RequestParam String table,
      @RequestParam(required = false) @Nullable String by) {
    return change(
        database,
        all -> ReportText.tracked(all.track(table, List.of(), by == null ? null : By.named(by))));
  }

  @PostMapping("/untrack")
  ModelAndView untrack(@RequestParam String database, @RequestParam String table) {
    return change(
        database,
        tracking -> {
          tracking.untrack(table);
          return ReportText.untracked(table);
        });
  }

  /** Keys are searched in their text form, which is the same on every engine. */
  private static ModelAndView rows(Session session, Table table) {
    List<Column> columns =
        table.columns().stream().map(each -> new Column(each.name(), each.type())).toList();
    List<String> key = table.primaryKey();
    int[] searched =
        IntStream.range(0, columns.size())
            .filter(i -> key.isEmpty() || key.contains(columns.get(i).name()))
            .toArray();
    String select = table.columns().stream().map(TableColumn::sql).collect(joining(", "));
    String order = key.stream().map(session::quote).collect(joining(", "));
    String sql =
        "SELECT " + select + " FROM " + table.sql() + (key.isEmpty() ? "" : " ORDER BY " + order);
    Listing.Builder<List<@Nullable String>> rows = new Listing.Builder<>();
    int most = rows.search.isEmpty() ? (int) Math.min(rows.skip + Listing.SIZE, 1 << 30) : 0;
    session.scan(
        Query.of(sql).limited(most),
        ResultColumn.first(columns.stream().map(Column::type).toList()),
        row ->
            rows.offer(
                IntStream.of(searched)
                    .mapToObj(i -> columns.get(i).name() + "=" + row.text(i))
                    .collect(joining(", ")),
                row::texts));
    return PageAnswers.show("rows")
        .addObject("columns", columns)
        .addObject("keyed", !key.isEmpty())
        .addObject("rows", rows.build(session.count("SELECT COUNT(*) FROM " + table.sql())));
  }

  private ModelAndView change(String database, Function<TrackedTables, String> work) {
    String page = "databases/tables?database=" + Page.escaped(database);
    return PageAnswers.attempt(
        () -> PageAnswers.redirect(page, site.databases().tracking(database, work)),
        () -> tables(database));
  }
}
