@import rds.web.admin.EditorState
@import rds.web.admin.page.InUse
@import rds.web.admin.page.Page
@import rds.web.admin.page.Revision
@param Page page
@if(page.failure() instanceof InUse inUse)
  <div class="message partial" role="alert"><div class="stack tight">
    <p class="words">${inUse.getMessage()}</p>
    <ul class="scrolls">
      @for(var each : inUse.dependents())
        <li>the ${each.noun()} @if(each.document() == null)<b>${each.name()}</b>@else<a href="${EditorState.path(each.document())}">${each.name()}</a>@endif</li>
      @endfor
    </ul>
    @if(page.ticked(Revision.FIELD))
      <label class="check"><input form="edit" type="checkbox" name="${InUse.CONFIRMED}"> ${inUse.verb()} it all the same, when I save again</label>
    @else
      <form class="row" method="post" action="${page.here()}">
        @template.part.csrf(page)
        @for(var field : page.sent().entrySet())<input type="hidden" name="${field.getKey()}" value="${field.getValue()}">@endfor
        <button class="danger" name="${InUse.CONFIRMED}" value="yes">${inUse.verb()} it all the same</button>
        <a class="button" href="./${page.origin()}">Keep it</a>
      </form>
    @endif
  </div></div>
@elseif(page.failure() != null)
  <div class="message failed" role="alert"><p class="words">@template.part.failure(page.failure())</p></div>
@endif
@if(page.failure() instanceof Revision.Stale stale && !stale.conflicts().isEmpty())
  <section class="card" aria-label="Both versions">
    @for(var conflict : stale.conflicts())
      <div class="pair even versions">
        <div><h3>${conflict.label()}, as stored now</h3><pre>@template.part.marked(conflict.stored())</pre></div>
        <div><h3>${conflict.label()}, as you have it</h3><pre>@template.part.marked(conflict.typed())</pre></div>
      </div>
    @endfor
  </section>
@endif
@if(page.notice() != null)
  <div class="message ok" role="status"><p class="words">${page.notice()}</p></div>
@endif
