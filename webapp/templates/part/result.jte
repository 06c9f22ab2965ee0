@import rds.request.RunOptions.Mode
@import rds.site.history.RunRecord
@param RunRecord run
@if(run.undoneBy() != null)<span class="badge cancelled">undone</span>@elseif(run.mode() == Mode.VERIFY && run.status() == RunRecord.Status.PARTIAL)<span class="badge differs">differs</span>@else@template.part.badge(run.status())@endif
