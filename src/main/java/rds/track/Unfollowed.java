package rds.track;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import rds.source.Source;

/**
 * A step that gives no position, so that its callers always compare.
 *
 * @param reason null if the step was never meant to follow changes
 */
record Unfollowed(Source source, @Nullable Obstacle reason) implements ChangeSource {
  @Override
  public Optional<Obstacle> obstacle() {
    return Optional.ofNullable(reason);
  }

  @Override
  public Source whole() {
    return reason == null ? source : source.unfollowed(reason.why());
  }

  @Override
  public Optional<List<Source>> since(String position) {
    return Optional.empty();
  }

  @Override
  public List<Probe> probes(String position) {
    return List.of();
  }
}
