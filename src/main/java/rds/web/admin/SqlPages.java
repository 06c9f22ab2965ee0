package rds.web.admin;

import java.security.Principal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.ModelAndView;
import rds.Progress;
import rds.Words;
import rds.manage.Dependents;
import rds.respond.Preview;
import rds.site.Site;
import rds.site.databases.SiteDatabases;
import rds.site.tasks.Schedule;
import rds.site.tasks.TaskStatus;
import rds.value.Column;
import rds.value.Row;
import rds.view.SqlConsole;
import rds.web.admin.page.InUse;
import rds.web.admin.page.PageAnswers;

/** SQL statements about remote tables, and the views and indexes that they have made. */
@Controller
@RequestMapping("/admin/sql")
record SqlPages(Site site) {
  private static final int SHOWN_ROWS = 200;

  private record Results(List<String> said, List<Preview> tables) implements SqlConsole.Output {
    @Override
    public void say(String outcome) {
      said.add(outcome);
    }

    @Override
    public void rows(List<Column> columns, Consumer<Consumer<Row>> reader) {
      List<List<@Nullable String>> rows = new ArrayList<>();
      reader.accept(row -> rows.add(row.texts()));
      String title =
          rows.size() < SHOWN_ROWS
              ? Words.count(rows.size(), "row")
              : "The first " + SHOWN_ROWS + " rows";
      tables.add(new Preview(title, columns, rows));
    }
  }

  @GetMapping
  ModelAndView show() {
    return PageAnswers.show("sql")
        .addObject("databases", site.databases().names())
        .addObject("views", site.sqlObjects().views())
        .addObject("indexes", site.sqlObjects().indexes())
        .addObject(
            "tasks",
            site.timetable().all().stream()
                .collect(Collectors.toMap(TaskStatus::id, task -> task)));
  }

  @PostMapping
  ModelAndView run(
      @RequestParam String sql,
      @RequestParam(defaultValue = SiteDatabases.DEFAULT) String database,
      @RequestParam(defaultValue = "1") String minutes,
      Principal admin) {
    Results results = new Results(new ArrayList<>(), new ArrayList<>());
    return PageAnswers.attempt(
            () -> {
              SqlConsole.Options options =
                  new SqlConsole.Options(
                      database, Schedule.every(minutes), SHOWN_ROWS, admin.getName());
              new SqlConsole(site, options, results, new Progress()).run(sql);
              return show();
            },
            this::show)
        .addObject("said", results.said())
        .addObject("tables", results.tables());
  }

  @PostMapping("/drop")
  ModelAndView drop(
      @RequestParam String view, @RequestParam Map<String, String> form, Principal admin) {
    return PageAnswers.attempt(
        () -> {
          InUse.requireConfirmed(form, "Drop", view, new Dependents(site).ofView(view));
          String sql = "DROP VIEW \"" + view.replace("\"", "\"\"") + "\"";
          return run(sql, SiteDatabases.DEFAULT, "1", admin);
        },
        this::show);
  }
}
