@import rds.site.tasks.Schedule
@import rds.site.tasks.TaskStatus
@import rds.web.admin.page.Page
@param Page page
@param TaskStatus task
@param Schedule schedule
@param String pace
!{var when = page.typed("when", schedule instanceof Schedule.Every ? "every" : schedule instanceof Schedule.Cron ? "cron" : schedule instanceof Schedule.Live ? "live" : "demand");}
<div class="card">
  <h2 id="schedule">Schedule</h2>
  @if(task != null)
    <p class="soft" id="pace"  data-live="${schedule instanceof Schedule.Live ? "requests/" + task.id() : null}">${pace}@if(task.due() != null) Next: @template.part.when(task.due())@endif</p>
  @endif
  <fieldset aria-labelledby="schedule">
    <label class="check"><input form="edit" type="radio" name="when" value="every" checked="${when.equals("every")}"> At an interval</label>
    <div class="option">
      <label>Minutes <input form="edit" name="minutes" inputmode="numeric" value="${page.typed("minutes", schedule instanceof Schedule.Every every ? "" + every.minutes() : "5")}"><small>0 is every minute.</small></label>
    </div>
    <label class="check"><input form="edit" type="radio" name="when" value="cron" checked="${when.equals("cron")}"> At set times</label>
    <div class="option">
      <label>Cron expression <input form="edit" name="cron" value="${page.typed("cron", schedule instanceof Schedule.Cron cron ? cron.expression() : "30 6 * * 1-5")}"><small>Minute, hour, day, month, weekday</small></label>
      <label>Time zone <input form="edit" name="zone" value="${page.typed("zone", schedule instanceof Schedule.Cron cron ? cron.zone().getId() : "UTC")}"><small>Such as Europe/Paris</small></label>
    </div>
    <label class="check"><input form="edit" type="radio" name="when" value="live" checked="${when.equals("live")}"> Live</label>
    <div class="option"><small>Whenever the source changes, if its task has Track or ChangedAt. Otherwise every minute.</small></div>
    <label class="check"><input form="edit" type="radio" name="when" value="demand" checked="${when.equals("demand")}"> On demand</label>
  </fieldset>
</div>
