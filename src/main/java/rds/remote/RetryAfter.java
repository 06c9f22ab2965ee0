package rds.remote;

import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.apache.hc.client5.http.utils.DateUtils;
import org.jspecify.annotations.Nullable;

/** The time before which a busy server has asked not to be called again. */
public final class RetryAfter {
  /** A server's mistake must not silence a task for good. */
  private static final Duration LONGEST = Duration.ofDays(7);

  private RetryAfter() {}

  /** The time that the refusal behind this failure named, if there was one. */
  public static Optional<Instant> behind(@Nullable Throwable failure) {
    for (Throwable each = failure; each != null; each = each.getCause()) {
      if (each instanceof HttpError refused) {
        return Optional.ofNullable(refused.retryAfter);
      }
    }
    return Optional.empty();
  }

  /** The header holds seconds or a date. A date is by the server's clock, which may be off. */
  static Optional<Duration> of(Download response) {
    String header = response.header("Retry-After");
    if (header == null || (response.status() != 429 && response.status() != 503)) {
      return Optional.empty();
    }
    Instant now = date(response.header("Date")).orElseGet(Instant::now);
    Optional<BigInteger> seconds =
        header.matches("\\d+")
            ? Optional.of(new BigInteger(header))
            : date(header)
                .map(time -> BigInteger.valueOf(time.getEpochSecond() - now.getEpochSecond()));
    return seconds
        .map(asked -> asked.min(BigInteger.valueOf(LONGEST.toSeconds())))
        .map(asked -> Duration.ofSeconds(Math.max(0, asked.longValue())));
  }

  private static Optional<Instant> date(@Nullable String header) {
    return Optional.ofNullable(header).map(DateUtils::parseStandardDate);
  }
}
