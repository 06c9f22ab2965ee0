@import java.util.List
@import rds.request.RunOptions.Mode
@import rds.site.history.RunRecord
@import rds.Words
@import rds.report.ReportText
@param List<RunRecord> runs
<div class="table"><table class="folds">
  <thead><tr><th>Run</th><th>Result</th><th>Started</th><th class="number">Rows changed</th><th class="number">Time</th><th class="number">On the wire</th></tr></thead>
  <tbody>
  @for(RunRecord run : runs)
    <tr>
      <td>
        <a href="runs/${run.id()}">${run.name()}</a>
        <span class="soft">#${run.id()}${run.mode() == Mode.APPLY ? "" : ", " + ReportText.kind(run)}</span>
        @if(run.error() != null)<small>${Words.shortError(run.failure().problem())}</small>@endif
      </td>
      <td>@template.part.result(run)</td>
      <td>@template.part.when(run.started())</td>
      <td class="number" data-label="Changed">${run.mode() == Mode.APPLY ? Words.number(run.changed()) : "–"}</td>
      <td class="number" data-label="Time">${Words.duration(run.millis())}</td>
      <td class="number" data-label="Wire">${Words.bytes(run.bytes())}</td>
    </tr>
  @endfor
  </tbody>
</table></div>
