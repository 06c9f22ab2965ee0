@import gg.jte.Content
@import java.util.List
@import rds.web.admin.page.Page
@param Page page
@param String section
@param String title
@param String lead = null
@param Content actions = null
@param Content body
@template.part.document(page = page, title = title, body = @`
<a class="skip" href="${page.here()}#main">Skip to the content</a>
<div class="frame">
  <header class="side"><div>
    @template.part.brand()
    <button class="menu" popovertarget="sections">Menu</button>
    <nav id="sections" popover aria-label="Sections">
      @for(var link : List.of(":Overview", "requests:Request Tasks", "responses:Response Tasks", "runs:Runs", "conflicts:Conflicts", "databases:Databases", "shared:Shared Tables", "sql:SQL", "contents:Contents", "accounts:Accounts", "remotes:Remotes", "nodes:Nodes", "settings:Settings"))
        !{var parts = link.split(":");}
        <a href="./${parts[0]}" aria-current="${parts[0].equals(section) ? "page" : null}">${parts[1]}</a>
      @endfor
    </nav>
    <form class="who" method="post" action="sign-out">
      @template.part.csrf(page)
      <span>${page.user()}</span><button>Sign out</button>
    </form>
  </div></header>
  <main id="main" tabindex="-1">
    <div class="head">
      <div>
        <h1>${title}</h1>
        @if(lead != null)<p class="soft">${lead}</p>@endif
      </div>
      @if(actions != null)<div class="row">${actions}</div>@endif
    </div>
    @template.part.messages(page)
    ${body}
  </main>
</div>
`)
