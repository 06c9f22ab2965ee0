package rds.site.access;

import java.io.Serializable;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Who may call this site.
 *
 * @param passwordHash null until an admin has followed an invitation
 * @param oldTokenUntil when the token from before the last rotation stops working, if it still
 *     works
 */
public record Account(
    long id,
    String name,
    boolean admin,
    @Nullable String passwordHash,
    @Nullable Instant oldTokenUntil)
    implements Serializable {

  @Override
  public String toString() {
    return name;
  }
}
