@import java.util.List
@import rds.site.history.RunDetail
@import rds.report.RunRows
@import rds.Words
@import rds.report.ReportText
@import rds.web.admin.page.Listing
@import rds.web.admin.page.Page
@param Page page
@param RunDetail detail
@param boolean journalled
@param List<RunRows.Group> groups
@param Listing<RunRows.Item> rows
!{var run = detail.run();}
@template.part.layout(page = page, section = "runs", title = Words.heading(ReportText.title(run)),
    lead = "Run " + run.id() + ", started by " + run.starter() + (run.node() == null ? "" : " on " + run.node()) + " at " + Words.exact(run.started()).replace("T", " ").replace("Z", " UTC"), actions = @`
@if(run.task() != null)
  <a class="button" href="runs?task=${run.task()}">All its runs</a>
  <a class="button" href="requests/${run.task()}">Open the task</a>
@endif
`, body = @`
@template.part.outcome(page = page, detail = detail, more = @`
  @if(journalled && run.undoneBy() == null)
    <form class="card" method="post" action="runs/${run.id()}/undo">
      @template.part.csrf(page)
      <div class="head">
        <p class="soft">Undo puts the changed rows back as they were, and pauses the task. It refuses if they have changed since.</p>
        <button class="danger" data-confirm="Undo run ${run.id()}?">Undo</button>
      </div>
    </form>
  @endif
  @if(!groups.isEmpty())@template.part.changes(page, run, groups, rows)@endif
`)
`)
