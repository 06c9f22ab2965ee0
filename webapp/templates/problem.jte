@import rds.Failure
@import rds.web.admin.page.Page
@param Page page
@param String title
@param Failure advice
@template.part.alone(page = page, title = title, body = @`
<p class="words">@template.part.failure(advice)</p>
<p><a href="./${page.origin()}">${page.origin().isEmpty() ? "Go to the admin" : "Back to the form"}</a></p>
`)
