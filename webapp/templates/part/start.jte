@import rds.web.admin.page.Page
@param String database
@param String table
!{var query = "?database=" + Page.escaped(database) + "&table=" + Page.escaped(table);}
<a class="button" href="start/serve${query}" aria-label="Serve it: ${table}">Serve it</a>
<a class="button" href="start/fill${query}" aria-label="Fill it: ${table}">Fill it</a>
