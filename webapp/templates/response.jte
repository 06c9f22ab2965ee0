@import java.util.List
@import rds.respond.Preview
@import rds.site.access.Account
@import rds.site.access.Grants
@import rds.report.ReportText
@import rds.task.Parameter
@import rds.task.xml.TaskMistake
@import rds.web.admin.EditorState
@import rds.web.admin.page.Page
@param Page page
@param EditorState editing
@param String url = null
@param List<Grants.Grant> grants = List.of()
@param List<Account> accounts = List.of()
@param List<Grants.Fetch> fetches = List.of()
@param List<Parameter> parameters = List.of()
@param List<String> obstacles = List.of()
@param List<Preview> preview = List.of()
@param List<String> effects = List.of()
@param TaskMistake mistake = null
@param Boolean saved = false
@template.part.layout(page = page, section = "responses", title = editing.title(), actions = @`
@if(url != null)
  <form method="post" action="${editing.path()}/export">@template.part.csrf(page)<button>Export</button></form>
  <a class="button" href="${editing.path()}/copy">Copy the task</a>
  <a class="button" href="${editing.path()}/connect">Connect another site</a>
@endif
`, body = @`
@if(url != null)@template.part.copy("URL", url)@endif
@for(String obstacle : obstacles)
  <div class="message partial"><p class="words">${obstacle}</p></div>
@endfor
<div class="split">
  <div class="stack">
  @template.part.editor(page = page, editing = editing, mistake = mistake, saved = saved,
      previewsOnEnter = !parameters.isEmpty() || editing.xml().contains(":account"),
      example = "<Task>\n  <SyncTable>\n    <SQL>SELECT name, email FROM people</SQL>\n    <Key>email</Key>\n  </SyncTable>\n</Task>",
      buttons = @`
        <button formaction="${editing.path()}/preview#preview" formnovalidate>Preview rows</button>
        @if(editing.xml().contains(":account"))
          <label class="beside">as account <input name="account" value="${page.typed("account")}"></label>
        @endif
        @for(Parameter each : parameters)
          <label class="beside">with ${each.name()} <input name="parameter.${each.name()}" value="${page.typed("parameter." + each.name())}"></label>
        @endfor
      `)
  @if(!preview.isEmpty() || !effects.isEmpty())
    <div class="stack" id="preview">
      @for(String effect : effects)
        <div class="message partial"><p class="words">${effect}</p></div>
      @endfor
      @for(Preview rows : preview)
        <section class="card">
          <h2>First rows <small>as &lt;${rows.rowAlias()}&gt;</small></h2>
          @template.part.data(rows.columns(), rows.rows())
        </section>
      @endfor
    </div>
  @endif
  </div>
  <div class="stack">
    <section class="card">
      <h2>Who may read it</h2>
      @if(url == null)
        <p class="soft">Nobody, until you save the task and grant it.</p>
      @else
        <form method="post" action="${editing.path()}/revoke">
          @template.part.csrf(page)
          <ul class="list">
            @for(var grant : grants)
              <li><span>${ReportText.readers(List.of(grant))}</span>@if(grant.write())<button formaction="${editing.path()}/read-only" name="grantee" value="${grant.grantee()}" aria-label="Let ${grant.grantee()} only read">Read only</button>@endif<button name="grantee" value="${grant.grantee()}" aria-label="Revoke from ${grant.grantee()}">Revoke</button></li>
            @else
              <li class="soft">Nobody yet.</li>
            @endfor
          </ul>
        </form>
        <form class="row bottom" method="post" action="${editing.path()}/grant">
          @template.part.csrf(page)
          <label>Account or group <input name="grantee" list="grantees" value="${page.typed("grantee")}" required autocomplete="off"></label>
          <label class="check"><input type="checkbox" name="write" value="true" checked="${page.ticked("write")}"> May write</label>
            <button>Grant</button>
          <datalist id="grantees">
            @for(String group : accounts.stream().flatMap(each -> each.profile().groups().stream()).distinct().toList())<option value="${group}"></option>@endfor
            @for(Account account : accounts)<option value="${account.name()}"></option>@endfor
            <option value="public"></option><option value="anonymous"></option>
          </datalist>
          <small>A new name adds an account. <b>public</b> is every account, and <b>anonymous</b> is anyone at all. Only a named account may write, and only where the task has &lt;AllowInsert&gt; or &lt;ReceiveTable&gt;.</small>
        </form>
      @endif
    </section>
    @if(!fetches.isEmpty())
      <section class="card">
        <h2>Last fetches</h2>
        <ul class="list">
          @for(var fetch : fetches)
            <li><span>${fetch.caller()}</span>@template.part.fetch(fetch)@if(fetch.error() != null)<small class="why">@template.part.failure(fetch.failure())</small>@endif</li>
          @endfor
        </ul>
      </section>
    @endif
    @template.part.versions(page, editing)
  </div>
</div>
`)
