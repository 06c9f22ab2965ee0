package rds.schedule;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import rds.Progress;
import rds.Threads;
import rds.request.RunOptions;
import rds.site.Cluster;
import rds.site.Document;
import rds.site.Faults;
import rds.site.Order;
import rds.site.Schedule;
import rds.site.Site;

/** Runs each live task on a thread of its own, whenever its source tells of a change. */
final class Followers {
  private static final Logger log = LoggerFactory.getLogger(Followers.class);
  private static final Duration PAUSE = Duration.ofSeconds(1);

  private final Site site;

  /** By the stored task, so that an edit ends one follower and starts another. */
  private final Map<Document, Progress> following = new HashMap<>();

  Followers(Site site) {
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
      Progress waits = new Progress();
      if (following.putIfAbsent(task, waits) == null) {
        Threads.named("rds-live-" + task.id()).newThread(() -> follow(task, waits)).start();
      }
    }
  }

  private void follow(Document task, Progress waits) {
    AtomicBoolean polled = new AtomicBoolean(site.timetable().isPolled(task.id()));
    for (boolean due = true; waits.stopped().isEmpty(); ) {
      try {
        // An undo, or anyone else, may have paused or edited it since the last look.
        if (due && site.documents().find(task.kind(), task.id()).filter(task::equals).isPresent()) {
          site.runner().run(Order.of(task, RunOptions.APPLY, "live"), new Progress());
          notePolled(task, polled, false);
        } else if (due) {
          LockSupport.parkNanos(PAUSE.toNanos());
          continue;
        }
        due = await(task, waits, polled);
      } catch (RuntimeException | OutOfMemoryError e) {
        if (waits.stopped().isEmpty()) {
          log.warn("Cannot follow \"{}\": {}", task.name(), Faults.explain(e).getMessage());
          // If the fault lasts, the next run puts it on record.
          LockSupport.parkNanos(PAUSE.toNanos());
          due = true;
        }
      }
    }
  }

  /** After a failed run, or with a source that cannot be waited for, the timetable decides. */
  private boolean await(Document task, Progress waits, AtomicBoolean polled) {
    Optional<Boolean> changed = site.runner().awaitChange(task, waits);
    if (changed.isEmpty()) {
      notePolled(task, polled, true);
      LockSupport.parkNanos(PAUSE.toNanos());
      return site.timetable().of(task.id()).filter(now -> now.isDueBy(Instant.now())).isPresent();
    }
    if (!changed.get()) {
      site.timetable().postpone(task.id());
    }
    return changed.get();
  }

  /**
   * For the task's page. Only a change is stored, since a live task may run many times a second.
   */
  private void notePolled(Document task, AtomicBoolean noted, boolean polled) {
    if (noted.getAndSet(polled) != polled) {
      site.timetable().polled(task.id(), polled);
    }
  }
}
