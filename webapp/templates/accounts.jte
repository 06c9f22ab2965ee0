@import java.util.List
@import java.util.Map
@import rds.site.access.Account
@import rds.site.access.Grants
@import rds.Words
@import rds.web.admin.page.Listing
@import rds.web.admin.page.Page
@param Page page
@param List<Account> accounts
@param Listing<Account> listed
@param List<Grants.Grant> grants
@param Map<String, Grants.Fetch> fetches
@template.part.layout(page = page, section = "accounts", title = "Accounts", lead = "Who may call this site: a person, or a whole other site.", body = @`
@if(page.secret() != null)@template.part.copy("secret", page.secret())@endif
@template.part.listing(page = page, listing = listed, noun = "account", body = @`
<form class="stack" method="post" action="accounts/remove">
  @template.part.csrf(page)
  <div class="card"><div class="table"><table class="folds">
    <thead><tr><th>Account</th><th>Granted</th><th>Last fetch</th><th><span class="unseen">Actions</span></th></tr></thead>
    <tbody>
    @for(Account account : listed.items())
      <tr>
        <td>
          <b>${account.name()}</b>
          @if(account.isLate())<span class="badge overdue">late</span>@endif
          @if(!account.profile().words().isEmpty())<small>${account.profile().words()}${account.admin() && account.passwordHash() == null ? ", with no password yet" : ""}</small>@endif
          @if(account.oldTokenUntil() != null)<small>Its old token ends @template.part.when(account.oldTokenUntil())</small>@endif
        </td>
        <td data-label="Granted">${Words.count(grants.stream().filter(grant -> grant.names(account)).map(Grants.Grant::task).distinct().count(), "task")}</td>
        <td data-label="Fetched">@template.part.fetch(fetches.get(account.name()))</td>
        <td class="actions">
          @if(account.admin())<button name="account" value="${account.name()}" formaction="accounts/invite">Password link</button>@endif
          @if(!account.name().equals(page.user()))<button class="danger" name="account" value="${account.name()}" data-confirm="Remove ${account.name()}, with its token and grants?">Remove</button>@endif
        </td>
      </tr>
    @endfor
    </tbody>
  </table></div></div>
</form>
`)
<div class="pair">
  <form class="card" method="post" action="accounts">
    @template.part.csrf(page)
    <h2>Add an account</h2>
    <label>Name <input name="name" value="${page.typed("name")}" required autocomplete="off"></label>
    <label class="check"><input type="checkbox" name="admin" checked="${page.ticked("admin")}"> An admin, who may change everything here</label>
    <label class="check"><input type="checkbox" name="monitor" checked="${page.ticked("monitor")}"> A monitor, which reads only health and metrics</label>
    <div class="row">
      <label>Groups <input name="groups" value="${page.typed("groups")}" placeholder="shops" autocomplete="off"></label>
      <label>Late if silent for <input name="expectEvery" value="${page.typed("expectEvery")}" placeholder="15m" autocomplete="off"></label>
    </div>
    <p><button class="primary">Add and show its token</button></p>
  </form>
  <form class="card" id="rotate" method="post" action="accounts/rotate">
    @template.part.csrf(page)
    <h2>Rotate a token</h2>
    <div class="row">
      <label>Account <select name="account">@for(Account account : accounts)<option value="${account.name()}" selected="${account.name().equalsIgnoreCase(page.typed("account"))}">${account.name()}</option>@endfor</select></label>
      <label>Hours of grace <input name="grace" type="number" min="0" step="any" value="${page.typed("grace", "24")}" required></label>
    </div>
    <p class="soft">The old token works until the grace is over.</p>
    <p><button>Show a new token</button></p>
  </form>
</div>
`)
