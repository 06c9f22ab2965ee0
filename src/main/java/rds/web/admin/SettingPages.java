package rds.web.admin;

import java.util.EnumMap;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.ModelAndView;
import rds.Failure;
import rds.report.WebhookSender;
import rds.site.Site;
import rds.site.store.Setting;
import rds.web.admin.page.Page;
import rds.web.admin.page.PageAnswers;
import rds.web.admin.page.Revision;

/** The site's settings. Each has its own form, but for the two of TLS, which go together. */
@Controller
@RequestMapping("/admin/settings")
final class SettingPages {
  private final Site site;
  private final WebhookSender webhook;

  SettingPages(Site site) {
    this.site = site;
    this.webhook = new WebhookSender(site);
  }

  @GetMapping
  ModelAndView list() {
    Map<Setting, String> shown = new EnumMap<>(Setting.class);
    Stream.of(Setting.values()).forEach(each -> shown.put(each, site.settings().shown(each)));
    return PageAnswers.show("settings")
        .addObject("settings", shown)
        .addObject("tls", storedTls())
        .addObject("delivery", webhook.last().orElse(null));
  }

  /** Emptying a value that the form showed puts the setting back as it was on a new site. */
  @PostMapping
  ModelAndView set(@RequestParam String name, @RequestParam Map<String, String> form) {
    String value = form.getOrDefault("value", "").strip();
    return PageAnswers.attempt(
        () -> {
          Setting setting = Setting.named(name);
          if (setting.isTls()) {
            throw Failure.wrong("Set both tls-certificate and tls-key, or neither.");
          } else if (!setting.secret()) {
            Revision.of(name, site.settings().shown(setting))
                .requireSeen(form, "setting", Revision.of(name, value));
          }
          if (!value.isEmpty()) {
            site.settings().set(setting, value);
          } else if (setting.secret()) {
            return PageAnswers.redirect(
                "settings", "Nothing was typed, so " + name + " stays as it is.");
          } else {
            site.settings().unset(setting);
          }
          return PageAnswers.redirect("settings", setting.changed());
        },
        this::list);
  }

  @PostMapping("/tls")
  ModelAndView setTls(
      @RequestParam String certificate,
      @RequestParam String key,
      @RequestParam Map<String, String> form) {
    return PageAnswers.attempt(
        () -> {
          storedTls().requireSeen(form, "setting", tls(certificate, key));
          site.settings().setTls(certificate.strip(), key.strip());
          return PageAnswers.redirect("settings", "Changed TLS, from the site's next start.");
        },
        this::list);
  }

  @PostMapping("/webhook/test")
  ModelAndView testWebhook() {
    return PageAnswers.attempt(
        () -> {
          WebhookSender.Delivery delivery = webhook.test();
          return PageAnswers.redirect("settings")
              .addObject(delivery.accepted() ? Page.NOTICE : Page.ERROR, delivery.words());
        },
        this::list);
  }

  @PostMapping("/webhook/remove")
  ModelAndView removeWebhook() {
    site.settings().unset(Setting.WEBHOOK);
    return PageAnswers.redirect("settings", "Removed the webhook.");
  }

  private Revision storedTls() {
    return tls(
        site.settings().shown(Setting.TLS_CERTIFICATE), site.settings().shown(Setting.TLS_KEY));
  }

  private static Revision tls(String certificate, String key) {
    return Revision.of("tls-certificate", certificate, "tls-key", key);
  }
}
