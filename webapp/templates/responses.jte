@import java.util.List
@import java.util.Map
@import rds.site.tasks.Document
@import rds.site.access.Grants
@import rds.Words
@import rds.report.ReportText
@import rds.web.admin.page.Listing
@import rds.web.admin.page.Page
@param Page page
@param Listing<Document> tasks
@param Map<Long, List<Grants.Grant>> grants
@param Map<Long, Grants.Fetch> fetches
@template.part.layout(page = page, section = "responses", title = "Response Tasks", lead = "Each serves rows from here, to those who are granted it.", actions = @`
<a class="button" href="databases/tables">Start from a table</a>
<a class="button primary" href="responses/new">New response task</a>
`, body = @`
@if(tasks.total() == 0)
  <div class="card empty">
    <h2>No response task yet</h2>
    <p>Start from a table, and RDS writes the task for you. Or paste one that you have.</p>
  </div>
@endif
@template.part.listing(page = page, listing = tasks, noun = "task", body = @`
  <div class="card"><div class="table"><table class="folds">
    <thead><tr><th>Task</th><th>State</th><th>Who may read it</th><th>Last fetch</th></tr></thead>
    <tbody>
    @for(Document task : tasks.items())
      !{var state = task.enabled() ? "enabled" : "disabled";}
      <tr>
        <td><a href="responses/${task.id()}">${task.name()}</a></td>
        <td><span class="badge ${state}">${state}</span></td>
        <td data-label="Readers">${Words.brief(ReportText.readers(grants.getOrDefault(task.id(), List.of())), 80)}</td>
        <td data-label="Fetched">@template.part.fetch(fetches.get(task.id()))</td>
      </tr>
    @endfor
    </tbody>
  </table></div></div>
`)
`)
