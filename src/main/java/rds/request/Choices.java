package rds.request;

import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import rds.database.Session;
import rds.merge.Scope;
import rds.merge.Target;
import rds.stream.Dataset;
import rds.stream.RowSink;
import rds.task.Pull;
import rds.track.Positions;

/** The steps of one run that take only some rows: the changes after a position, or listed keys. */
final class Choices implements AutoCloseable {
  /** How often a live task runs for the sake of a step that cannot be waited for. */
  private static final Duration UNWATCHED = Duration.ofMinutes(1);

  private final Run.Setting setting;
  private final Session session;
  private final Consumer<String> warnings;
  private final boolean mayFollow;
  private final Map<Pull, Feed> feeds = new LinkedHashMap<>();
  private final Map<Pull, Following> following = new HashMap<>();
  private final Set<Pull> followed = new HashSet<>();
  private final Map<Pull, Only> only = new HashMap<>();

  Choices(Run.Setting setting, Session session, Run.Thrift thrift, Consumer<String> warnings) {
    this.setting = setting;
    this.session = session;
    this.warnings = warnings;
    this.mayFollow =
        thrift == Run.Thrift.FOLLOW && setting.options().mode() != RunOptions.Mode.VERIFY;
  }

  /** What the step's source said in the last run, which saves asking it again. */
  Optional<Cues.Cue> recalled(Pull step) {
    Cues last = setting.cues();
    if (!mayFollow || last == null || setting.options().from() != null) {
      return Optional.empty();
    }
    URI url = setting.wire().resolve(step.feed().url());
    return last.sources().stream()
        .filter(cue -> cue.asked().equals(url) && cue.followed())
        .findFirst();
  }

  /** The changes to ask for, if the step has a position that it can trust. */
  Optional<Delta> delta(Pull step, Target target, Dataset dataset) {
    if (!mayFollow || dataset.key() == null) {
      return Optional.empty();
    }
    Optional<String> since = following(step, target).resume(session, dataset.key());
    since.ifPresent(position -> followed.add(step));
    return since.map(
        position -> new Delta(dataset, position, new Listed(target, setting.scratch())));
  }

  boolean isFollowed(Pull step) {
    return followed.contains(step);
  }

  Only only(Pull step, Target target) {
    return only.computeIfAbsent(step, any -> new Only(session, target, step, setting.scratch()));
  }

  /** Says which local rows a step's rows will speak for. */
  Optional<Scope> prepare(Pull step, Target target, Feed feed) {
    feeds.put(step, feed);
    if (step.only() != null) {
      return Optional.of(only(step, target).scope());
    }
    if (setting.options().mode() == RunOptions.Mode.APPLY
        && feed.dataset(step).map(Dataset::key).isPresent()) {
      new Positions(session).prepare();
      following(step, target);
    } else if (setting.options().mode() == RunOptions.Mode.APPLY
        && setting.options().from() != null) {
      // The file's rows are of no known time.
      new Positions(session).forget(target.table());
    }
    return feed.scope(step);
  }

  RowSink narrowed(Pull step, RowSink sink) {
    return only.containsKey(step) ? only.get(step).before(sink) : sink;
  }

  /** Writes the new positions, for the run to commit. Empty if there is nothing to wait on. */
  Optional<Cues> save() {
    Map<Feed, Cues.Cue> sources = new LinkedHashMap<>();
    List<Instant> due = new ArrayList<>();
    feeds.forEach(
        (step, feed) -> {
          // No source can say when there are new rows here.
          Optional<Instant> next =
              save(step, feed)
                  .filter(any -> !step.compareEvery().isZero() && !step.ownIds().writeBack());
          due.add(next.orElse(Instant.now().plus(UNWATCHED)));
          if (feed instanceof SiteFeed site) {
            boolean all =
                feeds.keySet().stream()
                    .filter(other -> feed.equals(feeds.get(other)))
                    .allMatch(followed::contains);
            site.cue(setting.wire().resolve(step.feed().url()), all)
                .ifPresent(cue -> sources.put(feed, cue));
          }
        });
    return sources.isEmpty()
        ? Optional.empty()
        : Optional.of(new Cues(List.copyOf(sources.values()), Collections.min(due)));
  }

  private Optional<Instant> save(Pull step, Feed feed) {
    Following its = following.get(step);
    if (its != null && feed.position(step).isEmpty()) {
      warnings.accept(
          "The source's <Track> names a table with no working change log, so all rows are compared. Its admin can run: rds track TABLE");
    }
    return its == null ? Optional.empty() : feed.position(step).map(its::reached);
  }

  private Following following(Pull step, Target target) {
    return following.computeIfAbsent(step, any -> new Following(setting, session, step, target));
  }

  @Override
  public void close() {
    only.values().forEach(Only::close);
  }
}
