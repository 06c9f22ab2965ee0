@import rds.web.admin.page.Page
@param Page page
@template.part.layout(page = page, section = "runs", title = "Replay", lead = "Bring a restored database up to date from the journal, without the bad runs.", body = @`
<form class="card" method="post" action="replay">
  @template.part.csrf(page)
  <label>From run <input name="since" value="${page.typed("since")}" required inputmode="numeric" autocomplete="off">
    <small>The first run after the backup was made. An earlier one does no harm. Only runs on its database are repeated.</small></label>
  <label>Skip runs <input name="skip" value="${page.typed("skip")}" placeholder="41, 43" autocomplete="off"></label>
  <p class="soft">What RunSQL and the application itself wrote is not in the journal. A replay is a run too, and can be undone.</p>
  <div><button class="primary" data-confirm="Write these runs' rows to their database again?">Replay</button></div>
</form>
`)
