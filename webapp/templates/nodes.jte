@import java.util.List
@import rds.site.cluster.Cluster
@import rds.web.admin.page.Page
@param Page page
@param List<Cluster.Node> nodes
@param List<Cluster.Node> unreached
@param String self
@template.part.layout(page = page, section = "nodes", title = "Nodes", lead = "The servers that share this site's tasks and callers.", body = @`
@if(self.isEmpty())
  <div class="card">
    <h2>This site runs on one machine</h2>
    <p>For several nodes, stop it and move its store to PostgreSQL with <code>rds cluster create JDBC_URL</code>.</p>
  </div>
@else
  @for(var node : unreached)
    <div class="message partial"><p class="words">This node cannot reach ${node.name()}, so a paged walk that meets both must start again. Open the way between them, or give it the right address with rds serve --node-url.</p></div>
  @endfor
  <div class="card"><div class="table"><table class="folds">
    <thead><tr><th>Node</th><th>State</th><th>Started</th><th class="number">Runs under way</th></tr></thead>
    <tbody>
    @for(var node : nodes)
      <tr>
        <td>${node.name()} @if(node.id().equals(self))<span class="soft">this one</span>@endif<small>${node.url()}</small></td>
        <td><span class="badge ${node.up() ? "ok" : "failed"}">${node.up() ? "up" : "down"}</span></td>
        <td>@template.part.when(node.started())</td>
        <td class="number" data-label="Runs">${node.up() ? Long.toString(node.running()) : "–"}</td>
      </tr>
    @endfor
    </tbody>
  </table></div></div>
  <p class="soft">To add a node, copy <code>secret.key</code> to it, and run <code>rds cluster join JDBC_URL --key-file secret.key</code> and <code>rds serve</code>.</p>
@endif
`)
