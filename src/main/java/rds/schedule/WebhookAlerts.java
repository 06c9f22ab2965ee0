package rds.schedule;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import rds.report.Health;
import rds.report.Json;
import rds.report.WebhookSender;
import rds.site.Site;
import rds.site.store.Setting;
import rds.site.tasks.TaskStatus;

/** Tells the webhook when something comes into trouble and when it recovers, until it has heard. */
final class WebhookAlerts {
  private static final Logger log = LoggerFactory.getLogger(WebhookAlerts.class);

  private static final Duration LONGEST_REST = Duration.ofMinutes(5);

  private final Site site;
  private final WebhookSender sender;
  private final Health health;
  private final Instant settled = Instant.now().plus(TaskStatus.PATIENCE);
  private Duration rest = Duration.ofSeconds(1);
  private Instant restingUntil = Instant.EPOCH;

  WebhookAlerts(Site site) {
    this.site = site;
    this.health = new Health(site);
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

  private List<Health.Check> news() {
    return health.news().stream().filter(check -> !maySoonPass(check.standing())).toList();
  }

  /**
   * A quick retry is still to come, or the site is catching up with what fell due while it was
   * down.
   */
  private boolean maySoonPass(@Nullable TaskStatus task) {
    return task != null
        && (task.retrying()
            || (task.state() == TaskStatus.State.OVERDUE && Instant.now().isBefore(settled)));
  }

  private void tell(List<Health.Check> news) {
    for (Health.Check check : news) {
      WebhookSender.Delivery delivery = sender.post(Json.alert(check));
      if (!delivery.accepted()) {
        log.warn("{} It will be told again.", delivery.words());
        restingUntil = Instant.now().plus(rest);
        rest = Collections.min(List.of(rest.multipliedBy(2), LONGEST_REST));
        return;
      }
      rest = Duration.ofSeconds(1);
      health.told(check);
    }
  }
}
