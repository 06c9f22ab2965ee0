@import java.util.Objects
@import rds.site.databases.SiteDatabases
@import rds.web.admin.page.Listing
@import rds.web.admin.page.Page
@param Page page
@param Listing<SiteDatabases.Entry> databases
@param String drivers
@template.part.layout(page = page, section = "databases", title = "Databases", lead = "A task uses \"default\" unless its <Database> names another.", body = @`
@template.part.listing(page = page, listing = databases, noun = "database", body = @`
<form class="stack" method="post" action="databases/test">
  @template.part.csrf(page)
  <div class="card"><div class="table"><table class="folds">
    <thead><tr><th>Database</th><th>User</th><th><span class="unseen">Actions</span></th></tr></thead>
    <tbody>
    @for(var database : databases.items())
      !{var tables = "databases/tables?database=" + Page.escaped(database.name());}
      <tr>
        <td><a href="${tables}">${database.name()}</a><small>${database.address().toString()}</small></td>
        <td data-label="User">${Objects.toString(database.address().user(), "–")}</td>
        <td class="actions">
          <a class="button" href="${tables}">Browse</a>
          <a class="button" href="databases/edit?database=${Page.escaped(database.name())}">Edit</a>
          <button name="database" value="${database.name()}">Test connection</button>
          @if(database.stored())<button class="danger" name="database" value="${database.name()}" formaction="databases/remove" data-confirm="Forget ${database.name()}? Its tables stay as they are.">Remove</button>@endif
        </td>
      </tr>
    @endfor
    </tbody>
  </table></div></div>
</form>
`)
<form class="card" id="edit" method="post" action="databases" autocomplete="off">
  @template.part.csrf(page)
  <h2>Add a database</h2>
  @template.part.databaseForm(page, null, drivers)
</form>
`)
