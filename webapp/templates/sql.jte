@import java.util.List
@import java.util.Map
@import rds.respond.Preview
@import rds.site.tasks.SqlObjects
@import rds.site.tasks.TaskStatus
@import rds.Words
@import rds.web.admin.page.Page
@param Page page
@param List<String> databases
@param List<SqlObjects.View> views
@param List<SqlObjects.Index> indexes
@param Map<Long, TaskStatus> tasks
@param List<String> said = List.of()
@param List<Preview> tables = List.of()
@template.part.layout(page = page, section = "sql", title = "SQL", lead = "Grant tables to other sites, query theirs by URL, and keep views of them.", body = @`
@for(String outcome : said)<div class="message ok" role="status"><p class="words">${outcome}</p></div>@endfor
<form class="card" method="post" action="sql">
  @template.part.csrf(page)
  <label>Statements <textarea class="statements" name="sql" data-draft="${said.isEmpty() && tables.isEmpty() ? "open" : "used"}" rows="6" required spellcheck="false" placeholder="GRANT SELECT ON products TO PUBLIC;&#10;CREATE INDEX changes TYPE DeltaBTree products;&#10;SELECT * FROM http://host:8080/Table/default/products;&#10;CREATE MATERIALIZED PERIODIC REFRESH VIEW name AS SELECT ...">${"\n" + page.typed("sql")}</textarea></label>
  <div class="row bottom">
    <label>Database <select name="database">
      @for(String name : databases)<option value="${name}" selected="${page.typed("database").equals(name)}">${name}</option>@endfor
    </select></label>
    <label>Minutes between a periodic view's refreshes <input name="minutes" value="${page.typed("minutes", "1")}" inputmode="numeric" required></label>
    <button class="primary">Run</button>
  </div>
</form>
@for(Preview result : tables)
  <section class="card">
    <h2>${result.rowAlias()}</h2>
    @template.part.data(result.columns(), result.rows())
  </section>
@endfor
@if(!views.isEmpty())
  <section class="card">
    <h2>Views</h2>
    <div class="table"><table class="folds">
      <thead><tr><th>View</th><th>Database</th><th>Refreshed</th><th>State</th><th><span class="unseen">Actions</span></th></tr></thead>
      <tbody>
      @for(var view : views)
        !{var task = tasks.get(view.task());}
        <tr>
          <td>@if(task == null)<b>${view.name()}</b>@else<a href="requests/${task.id()}">${view.name()}</a>@endif<small>${Words.brief(view.select(), 160)}</small></td>
          <td data-label="Database">${view.database()}</td>
          <td data-label="Refreshed">${task == null ? "never: its task was removed" : task.schedule().words()}</td>
          <td>@if(task != null)@template.part.badge(task.state())@endif</td>
          <td class="actions"><form method="post" action="sql/drop">
            @template.part.csrf(page)
            <button class="danger" name="view" value="${view.name()}" data-confirm="Drop the view ${view.name()}, with its table and task?">Drop</button>
          </form></td>
        </tr>
      @endfor
      </tbody>
    </table></div>
  </section>
@endif
@if(!indexes.isEmpty())
  <section class="card">
    <h2>Delta indexes</h2>
    <ul class="list">
      @for(var index : indexes)<li><span>${index.name()}</span><span class="soft">${index.table()} in ${index.database()}</span></li>@endfor
    </ul>
  </section>
@endif
`)
