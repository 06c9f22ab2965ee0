@import java.util.List
@import rds.value.Column
@import rds.web.admin.page.Listing
@import rds.web.admin.page.Page
@param Page page
@param String database
@param String table
@param List<Column> columns
@param Listing<List<String>> rows
@param boolean keyed
@template.part.layout(page = page, section = "databases", title = table, lead = "In " + database, actions = @`
<a class="button" href="databases/tables?database=${Page.escaped(database)}">All tables</a>
@template.part.start(database, table)
`, body = @`
@if(rows.total() == 0)<div class="card">@template.part.data(columns, rows.items())</div>@endif
@template.part.listing(page = page, listing = rows, noun = "row", searchBy = keyed ? "key" : "any value",
    body = @`<div class="card">@template.part.data(columns, rows.items())</div>`)
`)
