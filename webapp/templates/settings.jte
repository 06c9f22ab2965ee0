@import java.util.Map
@import rds.site.store.Setting
@import rds.report.WebhookSender
@import rds.web.admin.page.Page
@import rds.web.admin.page.Revision
@param Page page
@param Map<Setting, String> settings
@param Revision tls
@param WebhookSender.Delivery delivery = null
@template.part.layout(page = page, section = "settings", title = "Settings", lead = "Empty a value and save, to put it back as it was on a new site.", body = @`
<div class="card"><ul class="list">
  @for(var each : settings.entrySet())
    @if(!each.getKey().secret() && !each.getKey().isTls())
      !{var name = each.getKey().label();}
      !{var form = page.forForm("name", name);}
      <li><form class="setting" method="post" action="settings" autocomplete="off">
        @template.part.revision(form, Revision.of(name, each.getValue()))
        <input type="hidden" name="name" value="${name}">
        <label for="${name}">${name} <small>${each.getKey().help()}@if(each.getKey().readAtStart()) It applies from the next start.@endif</small></label>
        <div class="row">
          <input id="${name}" name="value" value="${form.typedUrl("value", each.getValue())}">
          <button aria-label="Save ${name}">Save</button>
        </div>
      </form></li>
    @endif
  @endfor
</ul></div>
<div class="pair">
  !{var webhook = settings.get(Setting.WEBHOOK);}
  <section class="card">
    <h2>Webhook</h2>
    <form class="stack tight" method="post" action="settings" autocomplete="off">
      @template.part.csrf(page)
      <input type="hidden" name="name" value="webhook">
      <label for="webhook">webhook <small>${Setting.WEBHOOK.help()} It is never shown again.</small></label>
      <div class="row">
        <input id="webhook" name="value" placeholder="${webhook}">
        <button aria-label="Save webhook">Save</button>
      </div>
    </form>
    @if(delivery != null)
      <div class="message ${delivery.accepted() ? "ok" : "failed"}"><p>Last result, @template.part.when(delivery.sent()): ${delivery.words()}</p></div>
    @elseif(!webhook.isEmpty())
      <p class="soft">Nothing has been sent to it yet.</p>
    @endif
    @if(!webhook.isEmpty())
      <form class="row" method="post" action="settings/webhook/test">
        @template.part.csrf(page)
        <button>Send a test</button>
        <button class="danger" formaction="settings/webhook/remove" data-confirm="Remove the webhook?">Remove the webhook</button>
      </form>
    @endif
  </section>
  !{var both = page.forForm("name", "tls");}
  <form class="card" method="post" action="settings/tls" autocomplete="off">
    @template.part.revision(both, tls)
    <input type="hidden" name="name" value="tls">
    <h2>TLS <small>from the next start</small></h2>
    <label>tls-certificate <input id="tls-certificate" name="certificate" value="${both.typed("certificate", settings.get(Setting.TLS_CERTIFICATE))}"><small>${Setting.TLS_CERTIFICATE.help()}</small></label>
    <label>tls-key <input id="tls-key" name="key" value="${both.typed("key", settings.get(Setting.TLS_KEY))}"><small>${Setting.TLS_KEY.help()}</small></label>
    <p><button>Save both</button></p>
  </form>
</div>
`)
