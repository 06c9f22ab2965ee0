@import gg.jte.Content
@import rds.web.admin.page.Page
@param Page page
@param String title
@param Content body
@template.part.document(page = page, title = title, body = @`
<main class="alone">
  @template.part.brand()
  <div class="card">
    <h1>${title}</h1>
    @template.part.messages(page)
    ${body}
  </div>
</main>
`)
