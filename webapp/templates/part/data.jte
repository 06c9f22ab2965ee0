@import java.util.List
@import rds.Words
@import rds.value.Column
@param List<Column> columns
@param List<List<String>> rows
<div class="table" tabindex="0" role="region" aria-label="Rows"><table class="data">
  <thead><tr>@for(Column column : columns)<th>${column.name()}</th>@endfor</tr></thead>
  <tbody>
  @for(var row : rows)
    <tr>@for(String value : row)<td>@if(value == null)<i class="soft">NULL</i>@else${Words.brief(value, 200)}@endif</td>@endfor</tr>
  @else
    <tr><td colspan="${columns.size()}" class="soft">No rows</td></tr>
  @endfor
  </tbody>
</table></div>
