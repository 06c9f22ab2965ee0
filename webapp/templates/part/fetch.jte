@import rds.site.access.Grants
@import rds.Words
@param Grants.Fetch fetch
@if(fetch == null)
  <span class="soft">never</span>
@elseif(fetch.error() == null)
  <span>@template.part.when(fetch.ended()) <span class="soft">· ${Words.count(fetch.rows(), "row")}</span></span>
@else
  <span>@template.part.when(fetch.ended()) <span class="badge failed">failed</span></span>
@endif
