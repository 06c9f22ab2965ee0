package rds.capture;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BooleanSupplier;

/** Limits how fast waiting callers are woken, so that they do not all ask for rows at once. */
public final class WakeUpRate {
  /** How many may have been woken and not yet have sent their request. */
  private static final int MAX_WOKEN = 16;

  /** After this long, a woken caller that has sent no request no longer counts. */
  private static final long ARRIVAL_WAIT = Duration.ofMillis(200).toNanos();

  private final Deque<Long> woken = new ArrayDeque<>();
  private BooleanSupplier room = () -> true;

  /** Nobody is woken while the site says that it has no room. */
  public synchronized void heed(BooleanSupplier hasRoom) {
    room = hasRoom;
  }

  /** Says that a caller has come for rows. */
  public synchronized void arrived() {
    woken.poll();
  }

  /** Whether one more caller may be woken now. */
  synchronized boolean admit() {
    long now = System.nanoTime();
    woken.removeIf(time -> now - time > ARRIVAL_WAIT);
    return woken.size() < MAX_WOKEN && room.getAsBoolean() && woken.add(now);
  }
}
