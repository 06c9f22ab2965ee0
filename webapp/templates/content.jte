@import rds.task.xml.TaskMistake
@import rds.web.admin.EditorState
@import rds.web.admin.page.Page
@param Page page
@param EditorState editing
@param TaskMistake mistake = null
@param Boolean saved = false
@template.part.layout(page = page, section = "contents", title = editing.title(), body = @`
<div class="split">
  @template.part.editor(page = page, editing = editing, mistake = mistake, saved = saved,
      example = "<Content>\n  <Name>Products</Name>\n  <Table>products</Table>\n  <Field><Name>price</Name><Type>Number</Type></Field>\n</Content>")
  <div class="stack">
    <section class="card">
      <h2>How it is used</h2>
      <p class="soft">A <code>SyncContent</code> step with this name reads or writes its table. With no <code>Field</code>, it has every column.</p>
    </section>
    @template.part.versions(page, editing)
  </div>
</div>
`)
