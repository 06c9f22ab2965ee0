@import rds.site.tasks.TaskStatus
@import rds.Words
@import rds.web.admin.page.Listing
@import rds.web.admin.page.Page
@param Page page
@param Listing<TaskStatus> tasks
@template.part.layout(page = page, section = "requests", title = "Request Tasks", lead = "Each fetches rows from elsewhere, and stores them here.", actions = @`
<a class="button" href="databases/tables">Start from a table</a>
<a class="button" href="start/url">Start from a URL</a>
<a class="button primary" href="requests/new">New request task</a>
`, body = @`
@if(tasks.total() == 0)
  <div class="card empty">
    <h2>No request task yet</h2>
    <p>Another RDS site shows a ready one for each of its response tasks. For any other XML feed, start from its URL.</p>
  </div>
@endif
@template.part.listing(page = page, listing = tasks, noun = "task", body = @`
  <form class="stack" id="tasks" method="post" data-live="${page.here()}">
    @template.part.csrf(page)
    <div class="card"><div class="table"><table class="folds">
      <thead><tr><th>Task</th><th>State</th><th>Last run</th><th>Next run</th><th><span class="unseen">Actions</span></th></tr></thead>
      <tbody>
      @for(TaskStatus task : tasks.items())
        <tr>
          <td><a href="requests/${task.id()}">${task.name()}</a><small>${task.schedule().words()}</small></td>
          <td>@template.part.badge(task.state())</td>
          <td data-label="Last">
            @if(task.last() == null)
              <span class="soft">never</span>
            @else
              <a href="runs/${task.last().id()}">@template.part.when(task.last().started())</a>
              <small>${task.last().undoneBy() != null ? "undone" : task.last().error() == null ? Words.count(task.last().changed(), "row") + " changed" : Words.shortError(task.last().failure().problem())}</small>
            @endif
          </td>
          <td data-label="Next">@template.part.when(task.due())</td>
          <td class="actions"><button formaction="requests/${task.id()}/run" aria-label="Run now: ${task.name()}">Run now</button></td>
        </tr>
      @endfor
      </tbody>
    </table></div></div>
  </form>
`)
`)
