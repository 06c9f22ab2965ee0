@import java.util.List
@import rds.site.history.RunRecord
@import rds.site.tasks.TaskStatus
@import rds.Words
@import rds.web.admin.page.Chart
@import rds.web.admin.page.Listing
@import rds.web.admin.page.Page
@param Page page
@param List<TaskStatus> tasks
@param Listing<RunRecord> runs
@param List<Chart> charts
@template.part.layout(page = page, section = "runs", title = "Runs", lead = "Every sync, dry run and verify, the newest first.",
    actions = @`<a class="button" href="replay">Replay</a>`, body = @`
<form class="row bottom filter" action="runs">
  <label>Task <select name="task">
    <option value="">Any</option>
    @for(TaskStatus task : tasks)<option value="${task.id()}" selected="${page.typed("task").equals("" + task.id())}">${task.name()}</option>@endfor
  </select></label>
  <label>Result <select name="status">
    <option value="">Any</option>
    @for(var status : RunRecord.Status.values())<option value="${status}" selected="${page.typed("status").equals(status.name())}">${Words.lower(status)}</option>@endfor
  </select></label>
  <button>Filter</button>
</form>
@template.part.charts(charts)
@if(runs.total() == 0)
  <div class="card empty"><h2>No runs to show</h2><p>A run appears here when a <a href="requests">request task</a> falls due, or someone starts it.</p></div>
@endif
@template.part.listing(page = page, listing = runs, noun = "run", searchBy = null,
    body = @`<div class="card">@template.part.runs(runs.items())</div>`)
`)
