package rds.site.access;

import static java.util.stream.Collectors.joining;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.site.store.NameRules;
import rds.site.store.Settings;

/**
 * What an account is, apart from its name and secrets.
 *
 * @param monitor whether it reads health and metrics, and nothing else
 * @param expectEvery how long it may stay silent, such as 15m; null for any time
 */
public record Profile(
    boolean admin, boolean monitor, List<String> groups, @Nullable String expectEvery)
    implements Serializable {
  public static final Profile PLAIN = new Profile(false, false, List.of(), null);

  /** A group may also be several, separated by commas. A blank time is none. */
  public Profile {
    groups =
        groups.stream()
            .flatMap(each -> Stream.of(each.split(",")))
            .filter(each -> !each.isBlank())
            .map(each -> NameRules.folded(NameRules.checked("group", each)))
            .distinct()
            .sorted()
            .toList();
    expectEvery = expectEvery == null || expectEvery.isBlank() ? null : expectEvery.strip();
    if (expectEvery != null) {
      Settings.duration(expectEvery);
    }
    if (monitor && (admin || !groups.isEmpty())) {
      throw Failure.wrong(
          "A monitor reads only health and metrics, so it can be neither an admin nor in a group.");
    }
  }

  /** Such as "admin, in shops, expected every 15m". Empty for a plain account. */
  public String words() {
    return Stream.of(
            admin ? "admin" : "",
            monitor ? "monitor" : "",
            groups.isEmpty() ? "" : "in " + String.join(" and ", groups),
            expectEvery == null ? "" : "expected every " + expectEvery)
        .filter(part -> !part.isEmpty())
        .collect(joining(", "));
  }
}
