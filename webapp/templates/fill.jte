@import rds.web.admin.page.Page
@param Page page
@param String database
@param String table
@template.part.layout(page = page, section = "requests", title = "Fill " + table, lead = "From a response task of another RDS site.", body = @`
<form class="card" method="post" action="start/fill">
  @template.part.csrf(page)
  <input type="hidden" name="database" value="${database}">
  <input type="hidden" name="table" value="${table}">
  <label>That task's URL <input name="url" value="${page.typed("url")}" required autofocus placeholder="https://hq.example.org/RDSResponder?task=People"><small>If it needs a token, add that under <a href="remotes">Remotes</a>.</small></label>
  @template.part.deleting(page)
  <p><button class="primary">Write the task</button></p>
</form>
`)
