package rds.site.access;

import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import rds.site.store.Settings;

/**
 * Who may call this site.
 *
 * @param passwordHash null until an admin has followed an invitation
 * @param oldTokenUntil when the token from before the last rotation stops working, if it still
 *     works
 * @param heard for an account that is expected, its last call, or else when it became expected
 */
public record Account(
    long id,
    String name,
    Profile profile,
    @Nullable String passwordHash,
    @Nullable Instant oldTokenUntil,
    @Nullable Instant heard)
    implements Serializable {

  public boolean admin() {
    return profile.admin();
  }

  public boolean mayMonitor() {
    return profile.admin() || profile.monitor();
  }

  /** Whether it has been silent for longer than it is expected to be. */
  public boolean isLate() {
    return isSilentFor(1);
  }

  boolean isSilentFor(double share) {
    String every = profile.expectEvery();
    return every != null
        && heard != null
        && Duration.between(heard, Instant.now()).toMillis()
            > share * Settings.duration(every).toMillis();
  }

  @Override
  public String toString() {
    return name;
  }
}
