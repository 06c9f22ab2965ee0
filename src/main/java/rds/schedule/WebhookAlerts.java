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

  private static final Duration MOST_BACKOFF = Duration.ofMinutes(5);

  private final Site site;
  private final WebhookSender sender;
  private final Health health;
  private final Instant settled = Instant.now().plus(TaskStatus.OVERDUE_AFTER);
  private Duration backoff = Duration.ofSeconds(1);
  private Instant nextTry = Instant.EPOCH;

  WebhookAlerts(Site site) {
    this.site = site;
    this.health = new Health(site);
    this.sender = new WebhookSender(site);
  }

  void send() {
    if (site.settings().text(Setting.WEBHOOK).isPresent()
        && Instant.now().isAfter(nextTry)
        && !unreported().isEmpty()) {
      // Another node may have told it since, so the list is read again.
      site.locks().runUnlessHeld("webhook", () -> send(unreported()));
    }
  }

  private List<Health.Check> unreported() {
    return health.unreported().stream()
        .filter(check -> !maySoonRecover(check.taskStatus()))
        .toList();
  }

  /** A quick retry is still to come, or the site has just started and is catching up. */
  private boolean maySoonRecover(@Nullable TaskStatus task) {
    return task != null
        && (task.retrying()
            || (task.state() == TaskStatus.State.OVERDUE && Instant.now().isBefore(settled)));
  }

  private void send(List<Health.Check> unreported) {
    for (Health.Check check : unreported) {
      WebhookSender.Delivery delivery = sender.post(Json.alert(check));
      if (!delivery.accepted()) {
        log.warn("{} It will be told again.", delivery.words());
        nextTry = Instant.now().plus(backoff);
        backoff = Collections.min(List.of(backoff.multipliedBy(2), MOST_BACKOFF));
        return;
      }
      backoff = Duration.ofSeconds(1);
      health.reported(check);
    }
  }
}
