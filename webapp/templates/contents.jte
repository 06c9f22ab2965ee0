@import rds.site.tasks.Document
@import rds.Words
@import rds.task.TaskXml
@import rds.web.admin.page.Listing
@import rds.web.admin.page.Page
@param Page page
@param Listing<Document> contents
@template.part.layout(page = page, section = "contents", title = "Contents", lead = "Each is a named, typed view of one table, which SyncContent reads or writes.", actions = @`
<a class="button primary" href="contents/new">New content</a>
`, body = @`
@if(contents.total() == 0)
  <div class="card empty"><h2>No content is defined</h2><p>A name with no definition means the table of that name.</p></div>
@endif
@template.part.listing(page = page, listing = contents, noun = "content", body = @`
  <div class="card"><div class="table"><table class="folds">
    <thead><tr><th>Content</th><th>State</th><th>Table</th><th>Fields</th></tr></thead>
    <tbody>
    @for(Document each : contents.items())
      !{var content = TaskXml.content(each.xml());}
      !{var state = each.enabled() ? "enabled" : "disabled";}
      <tr>
        <td><a href="contents/${each.id()}">${each.name()}</a></td>
        <td><span class="badge ${state}">${state}</span></td>
        <td data-label="Table"><code>${content.table()}</code></td>
        <td>${content.fields().isEmpty() ? "every column" : Words.count(content.fields().size(), "field")}</td>
      </tr>
    @endfor
    </tbody>
  </table></div></div>
`)
`)
