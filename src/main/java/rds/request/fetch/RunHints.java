package rds.request.fetch;

import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import rds.Progress;
import rds.Threads;
import rds.capture.ChangeProbe;
import rds.protocol.Dataset;
import rds.protocol.RowsRequest;
import rds.protocol.RowsRequest.Want;
import rds.protocol.TaskDescription;
import rds.protocol.WaitHeader;
import rds.remote.Download;
import rds.remote.RemoteClient;
import rds.source.SentSchema;

/**
 * What a task's last run leaves for waiting, and for a quick next run.
 *
 * @param probes tell of changes in the task's own database
 * @param due when the task must run even if no source tells of a change
 */
public record RunHints(List<Source> sources, List<ChangeProbe> probes, Instant due) {
  /** How often a live task runs for the sake of a step that cannot be waited for. */
  private static final Duration UNWATCHED = Duration.ofMinutes(1);

  static Instant byTimer() {
    return Instant.now().plus(UNWATCHED);
  }

  /**
   * The hints, if there are any, with what tells of local changes. Empty if there is nothing to
   * wait on.
   *
   * @param complete whether the probes tell of all that the task may have to send
   */
  public static Optional<RunHints> watching(
      Optional<RunHints> hints, List<ChangeProbe> probes, boolean complete) {
    Instant due =
        hints
            .map(RunHints::due)
            .filter(its -> complete || its.isBefore(byTimer()))
            .orElse(byTimer());
    return Optional.of(new RunHints(hints.map(RunHints::sources).orElse(List.of()), probes, due))
        .filter(any -> hints.isPresent() || !probes.isEmpty());
  }

  /**
   * One site to wait on: its description, and the position of each dataset that gave one.
   *
   * @param asked the task's URL, which redirects may have led to {@code url}
   * @param followed whether every step asked it for changes, as the next run then most likely will
   */
  record Source(
      URI asked,
      URI url,
      TaskDescription description,
      Map<String, String> positions,
      boolean followed) {
    RowsRequest request() {
      List<Want> wants = new ArrayList<>();
      positions.forEach(
          (alias, position) -> {
            String any = Dataset.find(alias, description.datasets()).columns().get(0).name();
            wants.add(Want.rows(alias, List.of(any), position));
          });
      return new RowsRequest(false, false, wants);
    }
  }

  /**
   * Whether it is time to run. False after a while in which nothing changed.
   *
   * @param local waits on the probes for at most so long
   */
  public boolean await(
      RemoteClient client,
      Function<Duration, CompletableFuture<Boolean>> local,
      Progress progress) {
    long left = Duration.between(Instant.now(), due).toMillis();
    if (left <= 0) {
      return true;
    }
    long seconds = Math.min(left / 1000 + 1, WaitHeader.MOST_SECONDS);
    Map<String, String> headers =
        new HashMap<>(
            Map.of("Content-Type", "application/xml", WaitHeader.HEADER, Long.toString(seconds)));
    // A position holds only for the form in which its rows were sent.
    if (sources.stream()
        .flatMap(source -> source.description().datasets().stream())
        .flatMap(dataset -> dataset.columns().stream())
        .anyMatch(column -> column.type().isLiteral())) {
      headers.put(SentSchema.LITERALS, "1");
    }
    Progress all = new Progress();
    Runnable stop = () -> all.stop("The wait is over.");
    progress.onStop(stop);
    try {
      List<CompletableFuture<Boolean>> waits = new ArrayList<>();
      if (!probes.isEmpty()) {
        CompletableFuture<Boolean> changed = local.apply(Duration.ofSeconds(seconds));
        all.onStop(() -> changed.complete(false));
        waits.add(changed);
      }
      for (Source source : sources) {
        Supplier<Boolean> wait =
            () -> {
              try (Download answer =
                  client.post(source.url(), headers, source.request().toBytes(), all)) {
                answer.await();
                return answer.read(WaitHeader::changed);
              }
            };
        waits.add(Threads.start("rds-wait", wait));
      }
      return Threads.join(
          CompletableFuture.anyOf(waits.toArray(CompletableFuture[]::new))
              .thenApply(Boolean.class::cast));
    } finally {
      progress.forget(stop);
      stop.run();
    }
  }
}
