package rds.web;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Lets a fixed number of fetches in, and a few more wait briefly. The rest are turned away at once,
 * so that callers cannot take every thread, database connection or byte of heap. The last quarter
 * of the places, and of the queue, is for callers who have none yet.
 */
final class Admission {
  private static final int WAITING = 64;
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(2);

  private final ReentrantLock lock = new ReentrantLock(true);
  private final Condition freed = lock.newCondition();
  private final Slots inside;
  private final Slots queue = new Slots(WAITING);

  private record Slots(int places, List<String> callers) {
    Slots(int places) {
      this(places, new ArrayList<>());
    }

    boolean admit(String caller) {
      int reserved = callers.contains(caller) ? (places + 3) / 4 : 0;
      return callers.size() < places - reserved && callers.add(caller);
    }
  }

  Admission(int places) {
    inside = new Slots(places);
  }

  /** Whoever is let in must {@link #leave}. */
  boolean enter(String caller) {
    lock.lock();
    try {
      return inside.admit(caller) || (queue.admit(caller) && await(caller));
    } finally {
      lock.unlock();
    }
  }

  private boolean await(String caller) {
    try {
      for (long left = LONGEST_WAIT.toNanos(); left > 0; ) {
        left = freed.awaitNanos(left);
        if (inside.admit(caller)) {
          return true;
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      queue.callers().remove(caller);
    }
    return false;
  }

  void leave(String caller) {
    lock.lock();
    try {
      inside.callers().remove(caller);
      freed.signalAll();
    } finally {
      lock.unlock();
    }
  }

  int inside() {
    lock.lock();
    try {
      return inside.callers().size();
    } finally {
      lock.unlock();
    }
  }
}
