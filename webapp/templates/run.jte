@import java.util.List
@import rds.journal.Differences
@import rds.site.Words
@import rds.web.admin.Page
@import rds.site.RunDetail
@param Page page
@param RunDetail detail
@param List<Differences.Group> changes
!{var run = detail.run();}
@template.part.layout(page = page, section = "runs", title = Words.heading(Words.title(run)),
    lead = "Run " + run.id() + ", started by " + run.starter() + (run.node() == null ? "" : " on " + run.node()) + " at " + Words.exact(run.started()).replace("T", " ").replace("Z", " UTC"), actions = @`
@if(run.task() != null)
  <a class="button" href="runs?task=${run.task()}">All its runs</a>
  <a class="button" href="requests/${run.task()}">Open the task</a>
@endif
`, body = @`@template.part.outcome(page, detail, changes)`)
