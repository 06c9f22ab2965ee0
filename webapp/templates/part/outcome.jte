@import gg.jte.Content
@import java.util.List
@import rds.merge.outcome.Outcome
@import rds.merge.outcome.RowNote
@import rds.Words
@import rds.report.ReportText
@import rds.web.admin.page.Page
@import rds.site.history.RunDetail
@param Page page
@param RunDetail detail
@param Content more = null
!{var run = detail.run();}
<section class="stack" id="run" data-live="${detail.running() || more == null ? "runs/" + run.id() : null}" aria-label="Result">
  @if(run.undoneBy() != null)
    <div class="message large cancelled" role="status"><p>This run was undone by <a href="runs/${run.undoneBy()}">run ${run.undoneBy()}</a>. Its changes no longer hold.</p></div>
  @else
  <div class="message large ${Words.lower(run.status())}" role="status"><p class="words">@if(run.failure() == null)${ReportText.verdict(detail)}@else@template.part.failure(run.failure())@endif</p></div>
  @endif
  @if(run.refusedToDelete())
    <form method="post" action="requests/${run.task()}/run">
      @template.part.csrf(page)
      <button class="danger" name="allowDeletes" value="true" data-confirm="Run ${run.name()} and delete every row that its source no longer has?">Run, allowing deletes</button>
    </form>
  @endif
  @if(detail.running())
    <form class="card" method="post" action="runs/${run.id()}/cancel">
      @template.part.csrf(page)
      <progress aria-label="Running"></progress>
      <div class="head"><p class="soft">Cancelling rolls the whole run back.</p><button class="danger">Cancel</button></div>
    </form>
  @endif
  @for(String warning : detail.warnings())
    <div class="message partial"><p class="words">${warning}</p></div>
  @endfor
  <dl class="figures">
    <div class="card"><dt>Result</dt><dd>@template.part.result(run)</dd></div>
    <div class="card"><dt>Rows received</dt><dd>${Words.number(run.received())}</dd></div>
    <div class="card"><dt>Time</dt><dd>${Words.duration(run.millis())}</dd></div>
    <div class="card"><dt>On the wire</dt><dd>${detail.running() ? "–" : Words.bytes(run.bytes())}</dd></div>
  </dl>
  @if(!detail.steps().isEmpty())
    !{var inserted = Words.heading(ReportText.rowAction(RowNote.Kind.INSERT, run.mode()));}
    !{var updated = Words.heading(ReportText.rowAction(RowNote.Kind.UPDATE, run.mode()));}
    !{var shares = detail.steps().stream().anyMatch(each -> each.linked() + each.sent() > 0);}
    !{var linked = Words.heading(ReportText.rowAction(RowNote.Kind.LINK, run.mode()));}
    !{var sent = Words.heading(ReportText.rowAction(RowNote.Kind.SEND, run.mode()));}
    !{var deleted = Words.heading(ReportText.rowAction(RowNote.Kind.DELETE, run.mode()));}
    <div class="card"><div class="table"><table class="folds">
      <thead><tr><th>Table</th>@for(String heading : List.of("Received", inserted, updated, deleted, "Duplicates", "Bad"))<th class="number">${heading}</th>@endfor@if(shares)<th class="number">${linked}</th><th class="number">${sent}</th>@endif</tr></thead>
      <tbody>
      @for(Outcome step : detail.steps())
        <tr>
          <td><b>${step.table()}</b></td>
          <td class="number" data-label="Received">${Words.number(step.received())}</td>
          <td class="number" data-label="${inserted}">${Words.number(step.inserted())}</td>
          <td class="number" data-label="${updated}">${Words.number(step.updated())}</td>
          <td class="number" data-label="${deleted}">${Words.number(step.deleted())}</td>
          <td class="number" data-label="Duplicates">${Words.number(step.duplicates())}</td>
          <td class="number" data-label="Bad">${Words.number(step.skipped())}</td>
            @if(shares)
              <td class="number" data-label="${linked}">${Words.number(step.linked())}</td>
              <td class="number" data-label="${sent}">${Words.number(step.sent())}</td>
            @endif
        </tr>
      @endfor
      </tbody>
    </table></div></div>
  @endif
  @if(more == null)<p><a href="runs/${run.id()}">Open this run, with its rows</a></p>@else${more}@endif
</section>
