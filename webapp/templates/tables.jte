@import java.util.List
@import rds.site.databases.SiteDatabases
@import rds.capture.triggers.Tracking
@import rds.web.admin.page.Listing
@import rds.web.admin.page.Page
@param Page page
@param List<SiteDatabases.Entry> databases
@param String database
@param Listing<String> tables = new Listing<>(List.of(), 0, 0, 0)
@param String untrackable = null
@param List<Tracking.Tracked> tracked = List.of()
@param boolean offersLog = false
@template.part.layout(page = page, section = "databases", title = "Tables of " + database, lead = "Start from a table, several or all: serve them to other sites, or fill them from one.", actions = @`
!{var all = "?all=true&database=" + Page.escaped(database);}
@if(tables.total() > 0)<a class="button" href="start/serve-tables${all}">Serve all</a>@endif
<a class="button" href="start/fill-tables${all}">Fill all</a>
`, body = @`
@if(databases.size() > 1)
  <form class="row bottom filter" action="databases/tables">
    <label>Database <select name="database">
      @for(var each : databases)<option value="${each.name()}" selected="${each.name().equals(database)}">${each.name()}</option>@endfor
    </select></label>
    <button>Show</button>
  </form>
@endif
@if(untrackable != null)
  <div class="message partial"><p class="words">This login cannot see or change which tables are tracked. ${untrackable}</p></div>
@endif
@template.part.listing(page = page, listing = tables, noun = "table", body = @`
  <div class="card"><div class="table"><table class="folds">
    <thead><tr><th>Table</th><th>Changes</th><th><span class="unseen">Actions</span></th></tr></thead>
    <tbody>
    @for(String table : tables.items())
      <tr>
        <td><div class="ticked">
          <input type="checkbox" form="ticked" name="tables" value="${table}" aria-label="Choose ${table}">
          <a href="databases/rows?database=${Page.escaped(database)}&amp;table=${Page.escaped(table)}">${table}</a>
        </div></td>
        <td>
          !{var log = tracked.stream().filter(each -> each.table().equals(table)).findFirst().orElse(null);}
          @if(untrackable == null)
            <form class="row" method="post" action="databases/track">
              @template.part.csrf(page)
              <input type="hidden" name="database" value="${database}">
              !{boolean byLog = log != null && log.by() == Tracking.By.LOG;}
              @if(log != null)<span>By ${log.by().word()}</span>@endif
              @if(!byLog && (log == null || !log.whole()))<button name="table" value="${table}" data-confirm="Add triggers and a change log to ${table}?">${log == null ? "Track" : "Mend triggers"}</button>@endif
              @if(byLog && !log.whole())<button name="table" value="${table}">Track again</button>@endif
              @if(offersLog && !byLog)<button name="table" value="${table}" formaction="databases/track?by=log" data-confirm="${log == null ? null : "Remove the triggers of " + table + ", and follow the database's log?"}">Track by log</button>@endif
              @if(log != null)<button name="table" value="${table}" formaction="databases/untrack" data-confirm="${byLog ? "Stop tracking " : "Remove the triggers and change log of "}${table}?">Untrack</button>@endif
              @if(log != null && !log.whole())<small class="words">${log.state()}</small>@endif
            </form>
          @endif
        </td>
        <td class="actions">@template.part.start(database, table)</td>
      </tr>
    @endfor
    </tbody>
  </table></div></div>
  <form id="ticked" class="row filter" action="start/serve-tables">
    <input type="hidden" name="database" value="${database}">
    <button>Serve the ticked tables</button>
    <button formaction="start/fill-tables">Fill the ticked tables</button>
  </form>
`)
@if(tables.total() == 0 && page.failure() == null)
  <div class="card empty"><h2>No tables</h2><p><b>Fill all</b> creates another site's tables here.</p></div>
@endif
`)
