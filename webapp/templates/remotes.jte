@import java.util.Objects
@import rds.remote.Remote
@import rds.web.admin.page.Listing
@import rds.web.admin.page.Page
@param Page page
@param Listing<Remote> remotes
@template.part.layout(page = page, section = "remotes", title = "Remotes", lead = "What this site presents to others. A secret goes only to its URL prefix, and is never shown again.", body = @`
@template.part.listing(page = page, listing = remotes, noun = "remote", body = @`
  <form class="stack" method="post" action="remotes/remove">
    @template.part.csrf(page)
    <div class="card"><div class="table"><table class="folds">
      <thead><tr><th>URL prefix</th><th>Name</th><th>Presents</th><th><span class="unseen">Actions</span></th></tr></thead>
      <tbody>
      @for(Remote remote : remotes.items())
        <tr>
          <td><code>${remote.prefix().toString()}</code>@if(remote.trustedCa() != null)<small>Trusts a private CA</small>@endif</td>
          <td data-label="Name">${Objects.toString(remote.name(), "–")}</td>
          <td data-label="Presents">${Objects.toString(remote.credential(), "nothing")}</td>
          <td class="actions"><a class="button" href="remotes/edit?remote=${Page.escaped(remote.prefix().toString())}">Edit</a> <button class="danger" name="remote" value="${remote.prefix().toString()}" data-confirm="Remove this remote and its secret?">Remove</button></td>
        </tr>
      @endfor
      </tbody>
    </table></div></div>
  </form>
`)
<form class="card" id="edit" method="post" action="remotes" autocomplete="off">
  @template.part.csrf(page)
  <h2>Add a remote</h2>
  @template.part.remoteForm(page, null)
</form>
`)
