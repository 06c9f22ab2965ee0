@import java.util.List
@import rds.Failure
@import rds.Words
@import rds.manage.HeldConflicts
@import rds.web.admin.page.Listing
@import rds.web.admin.page.Page
@param Page page
@param Listing<HeldConflicts.Held> listed
@param List<Failure> unreached
@template.part.layout(page = page, section = "conflicts", title = "Conflicts", lead = "Rows that were changed both here and at their source. Each stays as it is on both sides until you choose.", actions = listed.total() < 2 ? null : @`
<form class="row" method="post" action="conflicts/all">
  @template.part.csrf(page)
  <button name="keep" value="local" data-confirm="Keep this site's side of all ${Words.count(listed.total(), "conflict")}?">Keep all local</button>
  <button name="keep" value="source" data-confirm="Keep the source's side of all ${Words.count(listed.total(), "conflict")}?">Keep all from source</button>
</form>
`, body = @`
@for(Failure failure : unreached)
  <div class="message failed"><p class="words">@template.part.failure(failure)</p></div>
@endfor
@if(listed.total() == 0 && unreached.isEmpty())
  <div class="card empty">
    <h2>No conflict is held</h2>
    <p>A request task with <code>&lt;WriteBack&gt;Insert, Update, Delete&lt;/WriteBack&gt;</code> sends this site's edits to its source. Where both have changed the same value, it shows here.</p>
  </div>
@endif
@template.part.listing(page = page, listing = listed, noun = "conflict", searchBy = "table or key", body = @`
@for(HeldConflicts.Held held : listed.items())
  !{var conflict = held.conflict();}
  !{var none = conflict.column() == null ? "No row" : "NULL";}
  <form class="card" method="post" action="conflicts/one">
    @template.part.csrf(page)
    <input type="hidden" name="id" value="${conflict.label()}">
    <div class="head">
      <h2>${held.table()}, ${Words.brief(conflict.key(), 200)}: ${conflict.column() == null ? "the whole row" : conflict.column()}</h2>
      @if(!held.task().isEmpty())<small>Task ${held.task()}</small>@endif
    </div>
    @if(conflict.reason() != null)<p class="words soft">${Words.heading(conflict.reason())}</p>@endif
    <dl class="sides">
      <div>
        <dt>Last synced</dt>
        @template.part.side(conflict.base(), none)
      </div>
      <div>
        <dt>Local</dt>
        @template.part.side(conflict.local(), none)
        <dd><button name="keep" value="local">Keep local</button></dd>
      </div>
      <div>
        <dt>Source</dt>
        @template.part.side(conflict.source(), none)
        <dd><button name="keep" value="source">Keep source</button></dd>
      </div>
    </dl>
  </form>
@endfor
`)
`)
