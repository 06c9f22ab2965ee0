@import java.util.List
@import rds.web.admin.page.Page
@param Page page
@param List<String> databases
@template.part.layout(page = page, section = "requests", title = "Start from a URL", lead = "RDS reads the whole of any XML feed, and proposes a task that copies it into new tables.", body = @`
<form class="card" method="post" action="start/url">
  @template.part.csrf(page)
  <label>The feed's URL <input name="url" value="${page.typed("url")}" required autofocus placeholder="https://example.org/rates.xml"><small>Keep secrets out of it. If the feed needs one, first add it under <a href="remotes">Remotes</a>.</small></label>
  @if(databases.size() > 1)
    <label>Into the database <select name="database">
      @for(String database : databases)<option selected="${database.equals(page.typed("database", "default"))}">${database}</option>@endfor
    </select></label>
  @endif
  @template.part.deleting(page)
  <p><button class="primary">Read the feed</button></p>
</form>
`)
