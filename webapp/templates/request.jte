@import java.util.List
@import rds.feed.propose.Proposal
@import rds.site.history.RunRecord
@import rds.site.history.RunDetail
@import rds.site.tasks.Schedule
@import rds.site.tasks.TaskStatus
@import rds.Words
@import rds.task.xml.TaskMistake
@import rds.web.admin.page.Chart
@import rds.web.admin.EditorState
@import rds.web.admin.page.Page
@param Page page
@param EditorState editing
@param TaskStatus task = null
@param Boolean edited = false
@param String pace = ""
@param Schedule schedule = new Schedule.Every(5)
@param List<RunRecord> runs = List.of()
@param RunDetail preview = null
@param Proposal proposal = null
@param TaskMistake mistake = null
@param Boolean saved = false
@template.part.layout(page = page, section = "requests", title = editing.title(), actions = @`
@if(task != null)
  <form class="row" method="post" action="${editing.path()}/run">
    @template.part.csrf(page)
    <a class="button" href="${editing.path()}/copy">Copy the task</a>
    <button formaction="${editing.path()}/verify" title="Compare the copy with its source, and write nothing">Verify</button>
    <button title="Run the task as it is saved">Run now</button>
  </form>
@endif
`, body = @`
@if(task != null && preview == null && page.failure() == null)
  <div class="stack" id="task-status" data-live="${editing.path()}">
    <div class="message ${Words.lower(task.state())}">
      @if(task.running() != null)
        <p><a href="runs/${task.running().id()}">Running</a>. ${task.running().doing()}. So far ${Words.rows(task.running().received(), task.running().millis())}.</p>
      @elseif(task.trouble().isPresent() || task.failures() > 0)
        <p class="words"><b>${task.enabled() ? Words.heading(Words.lower(task.state())) : "Disabled, and its last run failed"}.</b> @template.part.trouble(task, edited)</p>
      @elseif(task.last() == null)
        <p>${task.enabled() ? "" : "Disabled. "}It has not run yet.</p>
      @else
        <p>${task.enabled() ? "" : "Disabled. "}<a href="runs/${task.last().id()}">The last run</a>, @template.part.when(task.last().started()), changed ${Words.count(task.last().changed(), "row")}${task.last().undoneBy() == null ? "" : ", and was undone"}.${task.last().status() == RunRecord.Status.PARTIAL ? " Bad rows were skipped." : ""}</p>
      @endif
    </div>
    @template.part.charts(Chart.of(runs))
  </div>
@endif
@if(proposal != null)
  @template.part.proposal(proposal)
@endif
<div class="split">
  <div class="stack">
  @template.part.editor(page = page, editing = editing, mistake = mistake, saved = saved,
      example = "<Task>\n  <SyncTable>\n    <URL>https://hq.example.org/RDSResponder?task=People</URL>\n    <Name>people</Name>\n    <Key>email</Key>\n    <CreateTable>true</CreateTable>\n  </SyncTable>\n</Task>",
      buttons = @`<button formaction="${editing.path()}/preview#preview" formnovalidate>Preview changes</button>`)
  @if(preview != null)<div id="preview">@template.part.outcome(page, preview)</div>@endif
  </div>
  <div class="stack">
    @template.part.schedule(page = page, task = task, schedule = task == null ? schedule : task.schedule(), pace = pace)
    @template.part.versions(page, editing)
  </div>
</div>
@if(!runs.isEmpty())
  <section class="card">
    <div class="head"><h2>Recent runs</h2><a href="runs?task=${task.id()}">All runs of this task</a></div>
    @template.part.runs(runs.subList(0, Math.min(runs.size(), 5)))
  </section>
@endif
`)
