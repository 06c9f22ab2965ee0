@import java.util.List
@import java.util.Map
@import rds.site.access.Grants
@import rds.report.Health
@import rds.site.history.RunRecord
@import rds.site.tasks.TaskStatus
@import rds.Words
@import rds.web.admin.page.Page
@param Page page
@param List<TaskStatus> tasks
@param List<Health.Check> troubled
@param List<Long> edited
@param List<TaskStatus> coming
@param Map<Long, String> responses
@param List<Grants.Fetch> fetches
@param List<RunRecord> runs
@template.part.layout(page = page, section = "", title = "Overview", body = @`
<div class="stack" id="overview" data-live="./">
  <div class="message large ${troubled.isEmpty() ? "ok" : "failed"}">
    <p>
      <b>${troubled.isEmpty() ? "No task is failing or overdue." : Words.count(troubled.size(), troubled.stream().anyMatch(each -> !each.subject().label().equals("task")) ? "thing" : "task") + (troubled.size() == 1 ? " needs" : " need") + " attention."}</b>
      This site has ${Words.count(tasks.size(), "request task")} and ${Words.count(responses.size(), "response task")}.
    </p>
  </div>
  @for(Health.Check check : troubled.subList(0, Math.min(troubled.size(), 10)))
    !{var task = check.taskStatus();}
    @if(task == null)
    <section class="card">
      <div class="head">
        <h2>${Words.heading(check.title())} @template.part.badge(state = check.subject() == Health.Subject.ACCOUNT ? TaskStatus.State.OVERDUE : TaskStatus.State.FAILING)</h2>
        <a class="button" href="${check.subject() == Health.Subject.SCHEMA ? "shared" : check.subject() == Health.Subject.ACCOUNT ? "accounts" : "responses/" + check.id()}">Open</a>
      </div>
      <p class="words">@template.part.failure(check.trouble())</p>
    </section>
    @else
    <form class="card" method="post" action="requests/${task.id()}/run">
      @template.part.csrf(page)
      <div class="head">
        <h2>${task.name()} @template.part.badge(task.state())</h2>
        <div class="row"><a class="button" href="requests/${task.id()}">Edit</a><a class="button" href="runs?task=${task.id()}">Runs</a><button>Run now</button></div>
      </div>
      <p class="words">@template.part.trouble(task, edited.contains(task.id()))</p>
      @if(task.failures() > 0)
        <small>${Words.count(task.failures(), "failure")} in a row.@if(task.due() != null) Next try: @template.part.when(task.due())@endif</small>
      @endif
    </form>
    @endif
  @endfor
  @if(troubled.size() > 10)<p><a href="requests">And ${troubled.size() - 10} more</a></p>@endif
  <div class="pair">
    <section class="card">
      <h2>Coming next</h2>
      <ul class="list">
        @for(TaskStatus task : coming)
          <li>
            <span><a href="requests/${task.id()}">${task.name()}</a> <small>${task.schedule().words()}</small></span>
            @if(task.running() == null)@template.part.when(task.due())@else@template.part.result(task.running())@endif
          </li>
        @else
          <li class="soft">No request task is scheduled.</li>
        @endfor
      </ul>
    </section>
    <section class="card">
      <h2>Last fetched from here</h2>
      <ul class="list">
        @for(var fetch : fetches)
          <li><span><a href="responses/${fetch.task()}">${responses.get(fetch.task())}</a> <small>by ${fetch.caller()}</small></span>@template.part.fetch(fetch)@if(fetch.error() != null)<small class="why">${Words.shortError(fetch.failure().problem())}</small>@endif</li>
        @else
          <li class="soft">Nobody has fetched from this site yet.</li>
        @endfor
      </ul>
    </section>
  </div>
  @if(!runs.isEmpty())
    <section class="card">
      <div class="head"><h2>Recent runs</h2><a href="runs">All runs</a></div>
      @template.part.runs(runs)
    </section>
  @endif
</div>
`)
