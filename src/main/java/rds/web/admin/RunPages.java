package rds.web.admin;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.PrintWriter;
import java.security.Principal;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.ModelAndView;
import rds.journal.RowChanges;
import rds.merge.outcome.RowNote;
import rds.report.ReportText;
import rds.report.RunRows;
import rds.site.Site;
import rds.site.history.RunDetail;
import rds.site.history.RunHistory;
import rds.site.history.RunRecord;
import rds.web.admin.page.Chart;
import rds.web.admin.page.Csv;
import rds.web.admin.page.Listing;
import rds.web.admin.page.PageAnswers;

/** The history, and one run with its rows, live while it lasts. */
@Controller
@RequestMapping("/admin/runs")
record RunPages(Site site) {

  /** Which of a run's rows a link asks for. Null matches all. */
  private record Choice(@Nullable String table, RowNote.@Nullable Kind kind) {
    boolean takes(String otherTable, RowNote.Kind otherKind) {
      return (table == null || table.equals(otherTable)) && (kind == null || kind == otherKind);
    }
  }

  @GetMapping
  ModelAndView list(
      @RequestParam @Nullable Long task, @RequestParam RunRecord.@Nullable Status status) {
    long skip = Listing.skip();
    RunHistory.Filter filter = new RunHistory.Filter(task, status, skip, Listing.SIZE);
    List<RunRecord> runs = site.runs().list(filter);
    long total = site.runs().count(filter);
    return PageAnswers.show("runs")
        .addObject("tasks", site.timetable().all())
        .addObject("runs", new Listing<>(runs, skip, total, total))
        .addObject("charts", task == null ? List.of() : Chart.of(runs));
  }

  @GetMapping("/{id}")
  ModelAndView show(
      @PathVariable long id,
      @RequestParam @Nullable String table,
      @RequestParam RowNote.@Nullable Kind kind) {
    RunDetail detail = PageAnswers.found(site.runs().detail(id));
    RunRows all = new RunRows(site, detail);
    Choice choice = new Choice(table, kind);
    Listing.Builder<RunRows.Item> rows = new Listing.Builder<>();
    all.read(
        row -> {
          if (choice.takes(row.table(), row.kind())) {
            rows.offer(row.key(), () -> row);
          }
          return !rows.isFull();
        });
    List<RunRows.Group> groups = all.groups();
    long total =
        groups.stream()
            .filter(group -> choice.takes(group.table(), group.kind()))
            .mapToLong(RunRows.Group::kept)
            .sum();
    return PageAnswers.show("run")
        .addObject("detail", detail)
        .addObject("journalled", all.isJournalled())
        .addObject("groups", groups)
        .addObject("rows", rows.build(total));
  }

  /** The rows that the page lists, on all its pages: a line for each value that changed. */
  @GetMapping("/{id}/rows.csv")
  void download(
      @PathVariable long id,
      @RequestParam @Nullable String table,
      @RequestParam RowNote.@Nullable Kind kind,
      HttpServletResponse response)
      throws IOException {
    RunDetail detail = PageAnswers.found(site.runs().detail(id));
    Choice choice = new Choice(table, kind);
    Listing.Builder<RunRows.Item> searched = new Listing.Builder<>();
    response.setContentType("text/csv;charset=UTF-8");
    response.setHeader("Content-Disposition", "attachment; filename=run-" + id + ".csv");
    PrintWriter out = response.getWriter();
    out.write(Csv.BYTE_ORDER_MARK);
    out.write(Csv.line("table", "row", "key", "detail", "column", "before", "after"));
    new RunRows(site, detail)
        .read(
            row -> {
              if (choice.takes(row.table(), row.kind()) && searched.matches(row.key())) {
                write(row, ReportText.rowAction(row.kind(), detail.run().mode()), out);
              }
              return true;
            });
  }

  @PostMapping("/{id}/cancel")
  ModelAndView cancel(@PathVariable long id, Principal admin) {
    site.runs().cancel(id, admin.getName());
    return PageAnswers.redirect("runs/" + id);
  }

  private static void write(RunRows.Item row, String rowAction, PrintWriter out) {
    if (row.cells().isEmpty()) {
      out.write(Csv.line(row.table(), rowAction, row.key(), row.detail(), null, null, null));
    }
    for (RowChanges.Cell cell : row.cells()) {
      out.write(
          Csv.line(
              row.table(), rowAction, row.key(), null, cell.column(), cell.before(), cell.after()));
    }
  }
}
