@import java.util.List
@import rds.feed.propose.Proposal
@import rds.site.tasks.Document
@import rds.site.access.Grants
@import rds.Words
@import rds.report.ReportText
@import rds.web.admin.page.Page
@param Page page
@param Document task
@param List<Grants.Grant> grants
@param String prefix
@param Proposal request
@template.part.layout(page = page, section = "responses", title = "Connect another site to " + task.name(), actions = @`
<a class="button" href="responses/${task.id()}">Back to the task</a>
`, body = @`
<section class="card">
  <h2>1. Here, grant it access</h2>
  @if(page.secret() == null)
    <p>So far, this task may be read by: <b>${ReportText.readers(grants)}</b>.</p>
    <form class="row bottom filter" method="post" action="responses/${task.id()}/grant">
      @template.part.csrf(page)
      <label>A name for the other site <input name="grantee" required autocomplete="off" placeholder="branch"></label>
      <button class="primary">Grant</button>
    </form>
  @else
    <p>This is its token. Copy it now: it cannot be shown again.</p>
    @template.part.copy("token", page.secret())
  @endif
</section>
<section class="card">
  <h2>2. There, add a remote</h2>
  <p>Under <b>Remotes</b>, give the token and this URL prefix.</p>
  @template.part.copy("prefix", prefix)
  <small>Or run: <code>rds remote add ${Words.shell(prefix)} --token-file -</code></small>
</section>
<section class="card">
  <h2>3. There, paste this request task</h2>
  <p>Under <b>Request Tasks</b>, choose <b>New request task</b>, paste, and set an interval.</p>
  <p>It keeps rows that are deleted here, unless you set <code>DeleteMissing</code> to <code>true</code>.
    @if(request.xml().contains("<SyncDatabase>"))If that site uses one of these tables' names for something else, name it in <code>Exclude</code>.
    @else If that site uses a table of this <code>Name</code> for something else, change the name.@endif
  </p>
  @template.part.proposal(request)
  @template.part.copy("task", request.xml())
</section>
`)
