@import rds.web.admin.page.Page
@param Page page
@template.part.layout(page = page, section = "", title = "Welcome", lead = "This site has no task yet. It can serve tables, copy them, or do both.", body = @`
<div class="pair">
  <section class="card">
    <h2>The data is here</h2>
    <ol class="steps">
      <li><a href="databases">Connect your database</a>, or use the built-in one.</li>
      <li>Pick a table, and get a <b>response task</b> that serves it.</li>
      <li>Grant it to the other site. Until then, nobody can read it.</li>
    </ol>
    <div class="row"><a class="button primary" href="databases/tables">Start from a table</a><a class="button" href="responses/new">Paste a response task</a></div>
  </section>
  <section class="card">
    <h2>The data is elsewhere</h2>
    <ol class="steps">
      <li><a href="remotes">Add a remote</a> with the token that the other site gave you.</li>
      <li>Paste the <b>request task</b> that it offers, or start from any XML feed.</li>
      <li>Preview the changes, set an interval, and save.</li>
    </ol>
    <div class="row"><a class="button primary" href="requests/new">Paste a request task</a><a class="button" href="start/url">Start from a URL</a></div>
  </section>
</div>
`)
