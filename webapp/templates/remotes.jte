@import java.util.List
@import java.util.Objects
@import rds.remote.Remote
@import rds.web.admin.Page
@param Page page
@param List<Remote> remotes
@template.part.layout(page = page, section = "remotes", title = "Remotes", lead = "What this site presents to others. A secret goes only to its URL prefix, and is never shown again.", body = @`
@if(!remotes.isEmpty())
  <form class="stack" method="post" action="remotes/remove">
    @template.part.csrf(page)
    <div class="card"><div class="table"><table class="folds">
      <thead><tr><th>URL prefix</th><th>Name</th><th>Presents</th><th><span class="unseen">Actions</span></th></tr></thead>
      <tbody>
      @for(Remote remote : remotes)
        <tr>
          <td><code>${remote.prefix().toString()}</code>@if(remote.trustedCa() != null)<small>Trusts a private CA</small>@endif</td>
          <td data-label="Name">${Objects.toString(remote.name(), "–")}</td>
          <td data-label="Presents">${Objects.toString(remote.credential(), "nothing")}</td>
          <td class="actions"><button class="danger" name="remote" value="${remote.prefix().toString()}" data-confirm="Remove this remote and its secret?">Remove</button></td>
        </tr>
      @endfor
      </tbody>
    </table></div></div>
  </form>
@endif
<form class="card" method="post" action="remotes" autocomplete="off">
  @template.part.csrf(page)
  <h2>Add or replace a remote</h2>
  <div class="pair even">
    <label>URL prefix <input name="prefix" value="${page.typedUrl("prefix", "")}" required placeholder="https://hq.example.org/RDSResponder"></label>
    <label>Token or other secret <input name="secret" type="password" autocomplete="new-password"></label>
    <label>Sent as <select name="scheme">
      @for(var option : List.of("Bearer:A bearer token, as RDS sites expect", "Basic:A user's password", "Header:A header", "Query:A query parameter"))
        !{var parts = option.split(":");}
        <option value="${parts[0]}" selected="${page.typed("scheme").equals(parts[0])}">${parts[1]}</option>
      @endfor
    </select></label>
    <label>Name of the user, header or parameter <input name="label" value="${page.typed("label")}"><small>Not needed for a token.</small></label>
    <label>Short name, if you like <input name="name" value="${page.typed("name")}" placeholder="hq"><small>A task can then say <code>hq:?task=People</code>.</small></label>
    <label>Private CA to trust, if any <textarea name="ca" rows="2" placeholder="-----BEGIN CERTIFICATE-----"></textarea></label>
  </div>
  <p><button class="primary">Save</button></p>
</form>
`)
