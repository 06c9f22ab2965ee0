@import rds.request.RunOptions.Mode
@import rds.site.Run
@param Run run
@if(run.undoneBy() != null)<span class="badge cancelled">undone</span>@elseif(run.mode() == Mode.VERIFY && run.status() == Run.Status.PARTIAL)<span class="badge differs">differs</span>@else@template.part.badge(run.status())@endif
