@import gg.jte.Content
@import rds.Words
@import rds.web.admin.page.Listing
@import rds.web.admin.page.Page
@param Page page
@param Listing<?> listing
@param String noun
@param String searchBy = "name"
@param Content body
@if(searchBy != null && (listing.total() > 10 || !page.typed("search").isEmpty()))
  <form class="row filter" action="./${page.origin().replaceFirst("\\?.*", "")}" role="search">
    @for(var kept : page.query().entrySet())
      @if(!kept.getKey().matches("search|skip"))<input type="hidden" name="${kept.getKey()}" value="${kept.getValue()}">@endif
    @endfor
    <input type="search" name="search" value="${page.typed("search")}" aria-label="Search by ${searchBy}" placeholder="Search ${Words.count(listing.total(), noun)} by ${searchBy}">
    <button>Find</button>
  </form>
@endif
@if(!listing.items().isEmpty())${body}@endif
@if(listing.total() > 0)
  <nav class="head" aria-label="Pages">
    <p class="soft">
      @if(listing.matches() > listing.items().size() && !listing.items().isEmpty())${Words.number(listing.skipped() + 1)} to ${Words.number(listing.end())} of @endif${Words.count(listing.matches(), noun)}@if(listing.matches() < listing.total()) found, among ${Words.number(listing.total())}@endif
    </p>
    <div class="row">
      @if(listing.skipped() > 0)
        <a class="button" href="${page.with("skip", 0)}">First</a>
        <a class="button" href="${page.with("skip", Math.max(listing.skipped() - Listing.SIZE, 0))}">Previous</a>
      @endif
      @if(listing.end() < listing.matches())
        <a class="button" href="${page.with("skip", listing.end())}">Next</a>
        <a class="button" href="${page.with("skip", listing.last())}">Last</a>
      @endif
    </div>
  </nav>
@endif
