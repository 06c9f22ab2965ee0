package rds.schedule;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import rds.Progress;
import rds.Threads;
import rds.remote.HttpError;
import rds.remote.RetryAfter;
import rds.request.RunOptions;
import rds.site.Site;
import rds.site.cluster.Cluster;
import rds.site.runs.RunRequest;
import rds.site.store.FailureText;
import rds.site.tasks.Document;
import rds.site.tasks.Schedule;

/** Runs each live task on a thread of its own, whenever its source tells of a change. */
final class LiveTasks {
  private static final Logger log = LoggerFactory.getLogger(LiveTasks.class);
  private static final Duration PAUSE = Duration.ofSeconds(1);

  private final Site site;

  /** By the stored task, so that an edit ends one follower and starts another. */
  private final Map<Document, Progress> following = new HashMap<>();

  LiveTasks(Site site) {
    this.site = site;
  }

  /** Follows the live tasks, or in a cluster this node's share of them. */
  void plan() {
    Cluster cluster = site.cluster().orElse(null);
    List<Cluster.Node> nodes = cluster == null ? List.of() : cluster.nodes();
    follow(
        site.timetable().all().stream()
            .filter(task -> task.enabled() && task.schedule() instanceof Schedule.Live)
            .filter(
                task ->
                    cluster == null
                        || Cluster.choose(nodes, "live " + task.id())
                            .filter(node -> node.id().equals(cluster.self()))
                            .isPresent())
            .flatMap(task -> site.documents().find(Document.Kind.REQUEST, task.id()).stream())
            .toList());
  }

  void stop() {
    follow(List.of());
  }

  private synchronized void follow(List<Document> tasks) {
    for (Document task : List.copyOf(following.keySet())) {
      if (!tasks.contains(task)) {
        requireNonNull(following.remove(task)).stop("The task is no longer live.");
      }
    }
    for (Document task : tasks) {
      if (!following.containsKey(task)) {
        // After a failure, the source may have asked to be left alone until the task is due.
        boolean atOnce = site.timetable().of(task.id()).filter(it -> it.failures() > 0).isEmpty();
        Progress waits = new Progress();
        Threads.named("rds-live-" + task.id()).newThread(() -> follow(task, atOnce, waits)).start();
        following.put(task, waits);
      }
    }
  }

  private void follow(Document task, boolean atOnce, Progress waits) {
    AtomicReference<@Nullable Boolean> polled = new AtomicReference<>();
    for (boolean due = atOnce; waits.stopped().isEmpty(); ) {
      try {
        // An undo, or anyone else, may have paused or edited it since the last look.
        if (due && !isCurrent(task)) {
          LockSupport.parkNanos(PAUSE.toNanos());
          continue;
        } else if (due) {
          site.runner().run(RunRequest.of(task, RunOptions.APPLY, "live"), new Progress());
          notePolled(task, polled, false);
        }
        due = await(task, waits, polled);
      } catch (RuntimeException | Error e) {
        if (waits.stopped().isEmpty()) {
          log.warn("Cannot follow \"{}\": {}", task.name(), FailureText.explain(e).getMessage());
          // If the fault lasts, the next run puts it on record.
          LockSupport.parkNanos(PAUSE.toNanos());
          due = true;
        }
      }
    }
  }

  private boolean isCurrent(Document task) {
    return site.documents().find(task.kind(), task.id()).filter(task::equals).isPresent();
  }

  /** After a failed run, or with a source that cannot be waited for, the timetable decides. */
  private boolean await(Document task, Progress waits, AtomicReference<@Nullable Boolean> polled) {
    Optional<Boolean> changed;
    try {
      changed = site.runner().awaitChange(task, waits);
    } catch (HttpError busy) {
      site.timetable().defer(task.id(), RetryAfter.behind(busy).orElseThrow(() -> busy));
      awaitDue(task, waits);
      return true;
    }
    if (changed.isEmpty()) {
      notePolled(task, polled, true);
      LockSupport.parkNanos(PAUSE.toNanos());
      return isDue(task);
    }
    if (!changed.get()) {
      site.timetable().postpone(task.id());
    }
    return changed.get();
  }

  private void awaitDue(Document task, Progress waits) {
    while (waits.stopped().isEmpty() && !isDue(task)) {
      LockSupport.parkNanos(PAUSE.toNanos());
    }
  }

  private boolean isDue(Document task) {
    return site.timetable().isDueBy(task.id(), Instant.now());
  }

  /** Only a change is stored, since a live task may run many times a second. */
  private void notePolled(Document task, AtomicReference<@Nullable Boolean> noted, boolean polled) {
    if (!Objects.equals(noted.getAndSet(polled), polled)) {
      site.timetable().polled(task.id(), polled);
    }
  }
}
