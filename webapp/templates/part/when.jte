@import java.time.Instant
@import rds.Words
@param Instant time
@if(time == null)<span class="soft">–</span>@else<time datetime="${Words.exact(time)}" title="${Words.exact(time)}">${Words.when(time)}</time>@endif