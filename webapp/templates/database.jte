@import rds.site.databases.SiteDatabases
@import rds.web.admin.page.Page
@import rds.web.admin.page.Revision
@param Page page
@param SiteDatabases.Entry stored = null
@param Revision revision
@param String drivers
@template.part.layout(page = page, section = "databases", title = stored == null ? "Add a database" : "Edit " + stored.name(),
    actions = @`<a class="button" href="databases">All databases</a>`, body = @`
<form class="card" id="edit" method="post" action="databases/edit" autocomplete="off">
  @template.part.revision(page, revision)
  @template.part.databaseForm(page, stored, drivers)
</form>
`)
