@import java.util.List
@import rds.merge.outcome.RowNote
@import rds.site.history.RunRecord
@import rds.report.RunRows
@import rds.Words
@import rds.report.ReportText
@import rds.web.admin.page.Listing
@import rds.web.admin.page.Page
@param Page page
@param RunRecord run
@param List<RunRows.Group> groups
@param Listing<RunRows.Item> rows
!{var link = "runs/" + run.id();}
!{var oneTable = groups.stream().map(RunRows.Group::table).distinct().count() == 1;}
<div class="head">
  <h2>Rows</h2>
  <a class="button" href="${link}/rows.csv${page.origin().replaceFirst("^[^?]*", "")}">Download as CSV</a>
</div>
<nav class="row choices" aria-label="Kinds of row">
  @if(groups.size() > 1)<a href="${link}" aria-current="${page.typed("kind").isEmpty() ? "true" : null}">All</a>@endif
  @for(var group : groups)
    <a href="${link}?table=${Page.escaped(group.table())}&amp;kind=${group.kind()}"
        aria-current="${page.typed("table").equals(group.table()) && page.typed("kind").equals(group.kind().name()) ? "true" : null}">${Words.count(group.count(), "row")} of ${group.table()} ${ReportText.rowAction(group.kind(), run.mode())}@if(group.kept() < group.count()), the first ${Words.number(group.kept())} kept@endif</a>
  @endfor
</nav>
@template.part.listing(page = page, listing = rows, noun = "row", searchBy = "key", body = @`
<div class="card"><div class="table"><table class="folds">
  <thead><tr><th>Key</th><th>Row</th><th>Detail</th></tr></thead>
  <tbody>
  @for(var row : rows.items())
    <tr>
      <td><code>${row.key()}</code>@if(!oneTable)<small>${row.table()}</small>@endif</td>
      <td><span class="badge ${Words.lower(row.kind())}">${ReportText.rowAction(row.kind(), run.mode())}</span></td>
      <td class="cells">@if(row.cells().isEmpty())<span class="words">${row.detail()}</span>@endif
        @for(var cell : row.cells())
          <span><span class="soft">${cell.column()}</span>
            @if(row.kind() != RowNote.Kind.INSERT)<del>@template.part.value(cell.before(), cell.after())</del>@endif
            @if(row.kind() != RowNote.Kind.DELETE)<ins>@template.part.value(cell.after(), cell.before())</ins>@endif
          </span>
        @endfor
      </td>
    </tr>
  @endfor
  </tbody>
</table></div></div>
`)
