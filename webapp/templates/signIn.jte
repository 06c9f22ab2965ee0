@import rds.web.admin.page.Page
@param Page page
@param String name
@template.part.alone(page = page, title = "Sign in", body = @`
<form class="stack" method="post" action="sign-in">
  @template.part.csrf(page)
  <label>Name <input name="username" value="${name}" autocomplete="username" required autofocus="${name.isEmpty()}"></label>
  <label>Password <input name="password" type="password" autocomplete="current-password" required autofocus="${!name.isEmpty()}"></label>
  <button class="primary">Sign in</button>
</form>
<small>A new site prints a link for its first admin when it starts. For a lost password, run <code>rds account invite NAME</code>.</small>
`)
