@import java.util.List
@import rds.Words
@import rds.web.admin.page.Page
@param Page page
@param String database
@param String table = null
@param List<String> chosen = List.of()
!{var what = table != null ? table : chosen.isEmpty() ? "all tables" : Words.count(chosen.size(), "table");}
@template.part.layout(page = page, section = "requests", title = "Fill " + what, lead = table != null ? "From a response task of another RDS site." : "From another RDS site that serves several tables, or all. Missing ones are created.", body = @`
<form class="card" method="post" action="start/${table != null ? "fill" : "fill-tables"}">
  @template.part.csrf(page)
  <input type="hidden" name="database" value="${database}">
  @if(table != null)
    <input type="hidden" name="table" value="${table}">
  @elseif(chosen.isEmpty())
    <input type="hidden" name="all" value="true">
  @else
    <p class="words">${String.join(", ", chosen)}</p>
    @for(String each : chosen)<input type="hidden" name="tables" value="${each}">@endfor
  @endif
  <label>That task's URL <input name="url" value="${page.typed("url")}" required autofocus placeholder="https://hq.example.org/RDSResponder?task=People"><small>If it needs a token, add that under <a href="remotes">Remotes</a>.</small></label>
  @template.part.deleting(page)
  <p><button class="primary">Write the task</button></p>
</form>
`)
