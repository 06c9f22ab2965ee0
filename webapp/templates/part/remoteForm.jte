@import java.util.List
@import java.util.Objects
@import rds.remote.Remote
@import rds.site.databases.SiteRemotes
@import rds.web.admin.page.Page
@param Page page
@param Remote stored
!{var credential = stored == null ? null : stored.credential();}
!{var scheme = page.typed("scheme", credential == null ? "" : SiteRemotes.scheme(credential));}
<div class="pair even">
  <label>URL prefix <input name="prefix" value="${page.typedUrl("prefix", stored == null ? page.query().getOrDefault("remote", "") : stored.prefix().toString())}" required placeholder="https://hq.example.org/RDSResponder"></label>
  @template.part.secret(page = page, label = "Token or other secret", name = "secret", stored = credential != null)
  <label>Sent as <select name="scheme">
    @for(var option : List.of("Bearer:A bearer token, as RDS sites expect", "Basic:A user's password", "Header:A header", "Query:A query parameter"))
      !{var parts = option.split(":");}
      <option value="${parts[0]}" selected="${scheme.equals(parts[0])}">${parts[1]}</option>
    @endfor
  </select></label>
  <label>Name of the user, header or parameter <input name="label" value="${page.typed("label", SiteRemotes.label(credential))}"><small>Not needed for a token.</small></label>
  <label>Short name, if you like <input name="name" value="${page.typed("name", stored == null ? "" : Objects.toString(stored.name(), ""))}" placeholder="hq"><small>A task can then say <code>hq:?task=People</code>.</small></label>
  !{var ca = page.typed("ca", stored == null ? "" : Objects.toString(stored.trustedCa(), ""));}
  <label>Private CA to trust, if any <textarea name="ca" rows="2" placeholder="-----BEGIN CERTIFICATE-----">${ca.contains("PRIVATE KEY") ? "" : ca}</textarea></label>
</div>
<label class="check"><input type="checkbox" name="plainHttp" checked="${page.ticked("plainHttp")}"> Allow plain http: the secret may go unencrypted to another machine</label>
<p><button class="primary">Save</button></p>
