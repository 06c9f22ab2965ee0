@import rds.remote.Remote
@import rds.web.admin.page.Page
@import rds.web.admin.page.Revision
@param Page page
@param Remote stored = null
@param Revision revision
@template.part.layout(page = page, section = "remotes", title = stored == null ? "Add a remote" : "Edit a remote",
    actions = @`<a class="button" href="remotes">All remotes</a>`, body = @`
<form class="card" id="edit" method="post" action="remotes/edit" autocomplete="off">
  @template.part.revision(page, revision)
  <input type="hidden" name="remote" value="${page.typedUrl("remote", "")}">
  @template.part.remoteForm(page, stored)
</form>
`)
