package rds.capture;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import rds.source.SourceQuery;

/**
 * A step that gives no position, so that its callers always compare.
 *
 * @param reason null if the step was never meant to follow changes
 */
public record NoChangeSource(SourceQuery source, @Nullable Obstacle reason)
    implements ChangeSource {
  @Override
  public Optional<Obstacle> obstacle() {
    return Optional.ofNullable(reason);
  }

  @Override
  public SourceQuery whole() {
    return reason == null ? source : source.unfollowed(reason.why());
  }

  @Override
  public Optional<List<SourceQuery>> since(String position) {
    return Optional.empty();
  }

  @Override
  public List<ChangeProbe> probes(String position) {
    return List.of();
  }
}
