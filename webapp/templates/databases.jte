@import java.util.List
@import java.util.Objects
@import rds.site.SiteDatabases
@import rds.web.admin.Page
@param Page page
@param List<SiteDatabases.Entry> databases
@param String drivers
@template.part.layout(page = page, section = "databases", title = "Databases", lead = "A task uses \"default\" unless its <Database> names another.", body = @`
<form class="stack" method="post" action="databases/test">
  @template.part.csrf(page)
  <div class="card"><div class="table"><table class="folds">
    <thead><tr><th>Database</th><th>User</th><th><span class="unseen">Actions</span></th></tr></thead>
    <tbody>
    @for(var database : databases)
      !{var tables = "databases/tables?database=" + Page.escaped(database.name());}
      <tr>
        <td><a href="${tables}">${database.name()}</a><small>${database.address().toString()}</small></td>
        <td data-label="User">${Objects.toString(database.address().user(), "–")}</td>
        <td class="actions">
          <a class="button" href="${tables}">Browse</a>
          <button name="database" value="${database.name()}">Test connection</button>
          @if(database.stored())<button class="danger" name="database" value="${database.name()}" formaction="databases/remove" data-confirm="Forget ${database.name()}? Its tables stay as they are.">Remove</button>@endif
        </td>
      </tr>
    @endfor
    </tbody>
  </table></div></div>
</form>
<form class="card" method="post" action="databases" autocomplete="off">
  @template.part.csrf(page)
  <h2>Add or replace a database</h2>
  <div class="pair even">
    <label>Name <input name="name" value="${page.typed("name")}" required><small>"default" replaces the built-in one.</small></label>
    <label>JDBC URL <input name="url" value="${page.typedUrl("url", "")}" required placeholder="jdbc:postgresql://host/name"><small>It is stored encrypted, like the password.</small></label>
    <label>User <input name="user" value="${page.typed("user")}"></label>
    <label>Password <input name="password" type="password" autocomplete="new-password"></label>
  </div>
  <small>PostgreSQL, MySQL, MariaDB and SQLite are built in. Put any other driver's jar in <code>${drivers}</code>.</small>
  <p><button class="primary">Save and test</button></p>
</form>
`)
