package rds.web;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.springframework.stereotype.Component;
import rds.Words;
import rds.report.Health;
import rds.site.Site;
import rds.site.history.RunRecord;
import rds.site.tasks.TaskStatus;

/** What Prometheus reads. Counters cover this process; the gauges of tasks come from the store. */
@Component
final class Metrics {
  private final Site site;
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final MultiGauge troubled =
      MultiGauge.builder("rds.task.troubled")
          .description("1 if it needs attention")
          .register(registry);
  private final MultiGauge lastRun =
      MultiGauge.builder("rds.task.last.run.timestamp.seconds").register(registry);

  private final MultiGauge troubledSchemas =
      MultiGauge.builder("rds.shared.troubled")
          .description("1 if this node cannot follow the log")
          .register(registry);

  private final MultiGauge lateAccounts =
      MultiGauge.builder("rds.account.late")
          .description("1 if it has been silent for longer than expected")
          .register(registry);

  Metrics(Site site) {
    this.site = site;
    new JvmMemoryMetrics().bindTo(registry);
  }

  void ran(RunRecord run) {
    if (run.kind() == RunRecord.Kind.SYNC) {
      Tags task = Tags.of("task", run.name());
      registry.counter("rds.runs", task.and("status", Words.lower(run.status()))).increment();
      registry.timer("rds.run", task).record(Duration.ofMillis(run.millis()));
      registry.counter("rds.rows.changed", task).increment((double) run.changed());
      registry.counter("rds.wire.bytes", task).increment((double) run.bytes());
    }
  }

  void fetched(String outcome, long rows) {
    registry.counter("rds.fetches", "outcome", outcome).increment();
    registry.counter("rds.rows.served").increment((double) rows);
  }

  void gauge(Admission admission) {
    Gauge.builder("rds.fetches.active", admission::inside).register(registry);
  }

  synchronized String scrape() {
    Map<String, MultiGauge> gauges =
        Map.of("task", troubled, "schema", troubledSchemas, "account", lateAccounts);
    Map<String, Map<Tags, Long>> troubles = new HashMap<>();
    Map<Tags, Long> lastRuns = new HashMap<>();
    for (Health.Check check : new Health(site).checks()) {
      Tags tags = Tags.of(check.subject().label(), check.name());
      // A request task and a response task may have one name.
      troubles
          .computeIfAbsent(check.subject().label(), any -> new HashMap<>())
          .merge(tags, check.troubled() ? 1L : 0L, Math::max);
      Optional.ofNullable(check.taskStatus())
          .map(TaskStatus::last)
          .ifPresent(run -> lastRuns.put(tags, run.started().getEpochSecond()));
    }
    gauges.forEach((label, gauge) -> publish(gauge, troubles.getOrDefault(label, Map.of())));
    publish(lastRun, lastRuns);
    return registry.scrape();
  }

  private static void publish(MultiGauge gauge, Map<Tags, Long> values) {
    gauge.register(
        values.entrySet().stream()
            .<MultiGauge.Row<?>>map(each -> MultiGauge.Row.of(each.getKey(), each.getValue()))
            .toList(),
        true);
  }
}
