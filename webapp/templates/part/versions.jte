@import rds.Words
@import rds.web.admin.EditorState
@import rds.web.admin.page.Page
@param Page page
@param EditorState editing
@if(editing.stored() != null)
  @if(editing.versions().size() > 1)
    <div class="card">
      <h2>Earlier versions</h2>
      <ul class="list scrolls">
        @for(var version : editing.versions().subList(1, editing.versions().size()))
          <li><a href="${editing.path()}?version=${version.id()}">@template.part.when(version.saved())</a><small>${Words.brief(version.author(), 20)}</small></li>
        @endfor
      </ul>
    </div>
  @endif
  <form method="post" action="${editing.path()}/remove">
    @template.part.csrf(page)
    <button class="danger" data-confirm="Remove ${editing.title()}, with its earlier versions? No table is touched.">Remove this ${editing.kind().noun()}</button>
  </form>
@endif
