@import java.util.Objects
@import rds.site.access.Invitations
@import rds.web.admin.page.Page
@param Page page
@param Invitations.Invitation invitation
@template.part.alone(page = page, title = invitation.account() == null ? "Create the first admin" : "Choose a password", body = @`
<form class="stack" method="post" action="welcome">
  @template.part.csrf(page)
  <input type="hidden" name="code" value="${page.typed("code")}">
  <label>Name <input name="username" value="${Objects.toString(invitation.account(), page.typed("username"))}" readonly="${invitation.account() != null}" autocomplete="username" required autofocus></label>
  <label>Password <input name="password" type="password" autocomplete="new-password" minlength="10" required><small>At least 10 characters</small></label>
  <label>The password again <input name="repeated" type="password" autocomplete="new-password" required></label>
  <button class="primary">Save and sign in</button>
</form>
`)
