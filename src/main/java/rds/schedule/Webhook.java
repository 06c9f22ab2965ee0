package rds.schedule;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import rds.site.Json;
import rds.site.Setting;
import rds.site.Site;
import rds.site.Standing;
import rds.site.WebhookSender;

/** Tells the webhook when a task starts failing and when it recovers, until it has heard. */
final class Webhook {
  private static final Logger log = LoggerFactory.getLogger(Webhook.class);

  private static final Duration LONGEST_REST = Duration.ofMinutes(5);

  private final Site site;
  private final WebhookSender sender;
  private Duration rest = Duration.ofSeconds(1);
  private Instant restingUntil = Instant.EPOCH;

  Webhook(Site site) {
    this.site = site;
    this.sender = new WebhookSender(site);
  }

  void tell() {
    if (site.settings().text(Setting.WEBHOOK).isPresent()
        && Instant.now().isAfter(restingUntil)
        && !news().isEmpty()) {
      // Another node may have told it since, so the news is read again.
      site.alone("webhook", () -> tell(news()));
    }
  }

  private List<Standing> news() {
    return site.timetable().all().stream()
        .filter(
            task -> task.enabled() && !task.retrying() && (task.failures() > 0) != task.alerted())
        .toList();
  }

  private void tell(List<Standing> news) {
    for (Standing task : news) {
      WebhookSender.Delivery delivery = sender.post(Json.alert(task));
      if (!delivery.accepted()) {
        log.warn("{} It will be told again.", delivery.words());
        restingUntil = Instant.now().plus(rest);
        rest = Collections.min(List.of(rest.multipliedBy(2), LONGEST_REST));
        return;
      }
      rest = Duration.ofSeconds(1);
      site.timetable().alerted(task.id(), task.failures() > 0);
    }
  }
}
