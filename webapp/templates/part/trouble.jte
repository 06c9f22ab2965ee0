@import rds.site.tasks.TaskStatus
@param TaskStatus task
@param boolean edited
@if(edited)It was changed after <a href="runs/${task.last().id()}">its last run</a> went wrong. @if(task.due() == null)Run it to see whether that mended it.@else It runs again @template.part.when(task.due())@endif@elseif(task.last() != null && task.last().failure() != null && task.failures() > 0)@template.part.failure(task.last().failure())@else${task.trouble().orElse("")}@if(task.holdsConflicts()) <a href="conflicts">See the conflicts</a>@endif@endif