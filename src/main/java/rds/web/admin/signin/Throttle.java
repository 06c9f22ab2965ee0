package rds.web.admin.signin;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/** Counts attempts in the last minute, for each key. */
public final class Throttle {
  private static final Duration WINDOW = Duration.ofMinutes(1);

  private final int most;
  private final Map<String, Deque<Instant>> attempts = new HashMap<>();

  public Throttle(int most) {
    this.most = most;
  }

  /** Counts an attempt, unless there have been too many. */
  public synchronized boolean allow(String key, Instant now) {
    attempts.values().forEach(times -> times.removeIf(time -> time.isBefore(now.minus(WINDOW))));
    attempts.values().removeIf(Deque::isEmpty);
    Deque<Instant> times = attempts.computeIfAbsent(key, unseen -> new ArrayDeque<>());
    return times.size() < most && times.add(now);
  }

  /** Takes back the last attempt, which proved right. */
  synchronized void uncount(String key) {
    attempts.getOrDefault(key, new ArrayDeque<>()).pollLast();
  }
}
