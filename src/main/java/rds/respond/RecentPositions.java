package rds.respond;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import rds.capture.ChangeProbe;
import rds.capture.ChangeSource;
import rds.protocol.Dataset;
import rds.protocol.RowsRequest;
import rds.task.ResponseTask;

/**
 * What to watch after each position that has just been given out. A live caller comes straight back
 * to wait, and its task need not be opened a second time for that.
 */
final class RecentPositions {
  private static final long LIFE = Duration.ofSeconds(2).toNanos();

  private record Key(
      ResponseTask task,
      @Nullable String account,
      Map<String, String> query,
      String alias,
      @Nullable String position) {
    Key(Call call, String alias, @Nullable String position) {
      this(call.task(), call.account(), call.query(), alias, position);
    }
  }

  private record Given(List<ChangeProbe> probes, long time) {}

  private final Map<Key, Given> oldestFirst = new LinkedHashMap<>();

  synchronized void add(Call call, Dataset rows, ChangeSource changes) {
    sweep();
    if (rows.position() != null) {
      oldestFirst.putIfAbsent(
          new Key(call, rows.alias(), rows.position()),
          new Given(changes.probes(rows.position()), System.nanoTime()));
    }
  }

  /** Empty unless all of the request's positions are recent. */
  synchronized Optional<List<ChangeProbe>> probes(Call call, RowsRequest request) {
    sweep();
    List<ChangeProbe> probes = new ArrayList<>();
    for (RowsRequest.Want want : request.wants()) {
      Given given = oldestFirst.get(new Key(call, want.selection().alias(), want.since()));
      if (given == null) {
        return Optional.empty();
      }
      probes.addAll(given.probes());
    }
    return Optional.of(probes);
  }

  private void sweep() {
    long now = System.nanoTime();
    for (Iterator<Given> all = oldestFirst.values().iterator();
        all.hasNext() && now - all.next().time() > LIFE; ) {
      all.remove();
    }
  }
}
