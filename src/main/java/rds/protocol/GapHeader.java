package rds.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLEncoder;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Names the datasets whose positions a responder cannot answer from, so that only they compare. */
public final class GapHeader {
  public static final String NAME = "RDS-Gap";

  /** Proxies refuse long headers. With none, every dataset is compared. */
  private static final int MOST_CHARACTERS = 2000;

  private GapHeader() {}

  public static Optional<String> of(Collection<String> aliases) {
    return Optional.of(aliases.stream().map(GapHeader::encode).collect(joining(" ")))
        .filter(value -> value.length() <= MOST_CHARACTERS);
  }

  public static boolean covers(@Nullable String header, String alias) {
    return header == null || List.of(header.split(" ", -1)).contains(encode(alias));
  }

  private static String encode(String alias) {
    return URLEncoder.encode(alias, UTF_8);
  }
}
