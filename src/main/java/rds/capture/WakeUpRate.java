package rds.capture;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BooleanSupplier;

/** Lets a crowd of waiting callers come in turn, as fast as the site serves them. */
public final class WakeUpRate {
  /** Woken callers take no place until they arrive, and would otherwise all arrive together. */
  private static final int ON_THEIR_WAY = 16;

  /** One that is far away, or gone, holds up the others no longer than this. */
  private static final long PATIENCE = Duration.ofMillis(200).toNanos();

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
    woken.removeIf(time -> now - time > PATIENCE);
    return woken.size() < ON_THEIR_WAY && room.getAsBoolean() && woken.add(now);
  }
}
