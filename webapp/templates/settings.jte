@import java.util.Map
@import rds.site.Setting
@import rds.web.admin.Page
@param Page page
@param Map<Setting, String> settings
@template.part.layout(page = page, section = "settings", title = "Settings", lead = "Save an empty value to put a setting back as it was.", body = @`
<div class="card"><ul class="list">
  @for(var each : settings.entrySet())
    !{var name = each.getKey().label();}
    !{var secret = each.getKey().secret();}
    <li><form class="setting" method="post" action="settings" autocomplete="off">
      @template.part.csrf(page)
      <input type="hidden" name="name" value="${name}">
      <label for="${name}">${name} <small>${each.getKey().help()}</small></label>
      <div class="row">
        <input id="${name}" name="value" value="${secret ? "" : page.typed("name").equals(name) ? page.typedUrl("value", "") : each.getValue()}" placeholder="${secret ? each.getValue() : null}">
        <button aria-label="Save ${name}">Save</button>
      </div>
    </form></li>
  @endfor
</ul></div>
`)
