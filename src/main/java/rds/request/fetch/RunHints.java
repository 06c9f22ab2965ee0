package rds.request.fetch;

import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import rds.Progress;
import rds.Threads;
import rds.protocol.Dataset;
import rds.protocol.RowsRequest;
import rds.protocol.RowsRequest.Want;
import rds.protocol.TaskDescription;
import rds.protocol.WaitHeader;
import rds.remote.Download;
import rds.remote.RemoteClient;

/**
 * What a task's last run leaves for waiting, and for a quick next run.
 *
 * @param due when the task must run even if no source tells of a change
 */
public record RunHints(List<Source> sources, Instant due) {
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

  /** Whether it is time to run. False after a while in which nothing changed. */
  public boolean await(RemoteClient client, Progress progress) {
    long left = Duration.between(Instant.now(), due).toMillis();
    if (left <= 0) {
      return true;
    }
    Map<String, String> headers =
        Map.of(
            "Content-Type",
            "application/xml",
            WaitHeader.HEADER,
            Long.toString(Math.min(left / 1000 + 1, WaitHeader.MOST_SECONDS)));
    Progress all = new Progress();
    Runnable stop = () -> all.stop("The wait is over.");
    progress.onStop(stop);
    try {
      List<CompletableFuture<Boolean>> waits = new ArrayList<>();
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
