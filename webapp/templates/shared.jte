@import java.util.List
@import rds.shared.SchemaStatus
@import rds.Words
@import rds.web.admin.page.Page
@param Page page
@param List<SchemaStatus> schemas
@template.part.layout(page = page, section = "shared", title = "Shared Tables", lead = "Each node reads its own copy. Every write goes through one log in Kafka.", body = @`
@if(schemas.isEmpty())
  <div class="card empty">
    <h2>This node has joined no schema</h2>
    <p>On each node, run <code>rds shared join SCHEMA --kafka HOST:PORT</code>. Tasks then name the schema in &lt;Database&gt;.</p>
  </div>
@endif
@for(SchemaStatus schema : schemas)
  <div class="card">
    <h2><a href="databases/tables?database=${Page.escaped(schema.schema())}">${schema.schema()}</a></h2>
    <small>Through Kafka at ${schema.kafka()}, into <code>${schema.file().toString()}</code></small>
    @for(SchemaStatus.Node node : schema.nodes())
      @if(node.trouble() != null)<div class="message failed" role="alert"><p class="words">${node.name()}: ${node.trouble()}</p></div>@endif
    @endfor
    <div class="table"><table class="folds">
      <thead><tr><th>Node</th><th>State</th><th>Records applied</th><th>Lag</th><th>Last heard</th></tr></thead>
      <tbody>
      @for(SchemaStatus.Node node : schema.nodes())
        <tr>
          <td>${node.name()}@if(node.equals(schema.nodes().get(0)))<small>this node</small>@endif</td>
          <td>@template.part.badge(schema.state(node))</td>
          <td data-label="Applied">${Words.number(node.position())}</td>
          <td data-label="Lag">${schema.lag(node).map(lag -> Words.count(lag, "record")).orElse("unknown")}</td>
          <td data-label="Heard">@template.part.when(node.heard())</td>
        </tr>
      @endfor
      </tbody>
    </table></div>
  </div>
@endfor
`)
