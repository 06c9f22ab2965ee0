package rds.request.fetch;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import rds.Failure;
import rds.database.Session;
import rds.feed.ConditionalFetch;
import rds.feed.Feed;
import rds.feed.ForeignFeed;
import rds.feed.PageWalk;
import rds.merge.plan.MergeTarget;
import rds.protocol.GapHeader;
import rds.protocol.ResponseDocument;
import rds.protocol.TaskDescription;
import rds.remote.Download;
import rds.remote.HttpCalls;
import rds.remote.HttpError;
import rds.request.RequestRun;
import rds.request.RunOptions.Mode;
import rds.request.select.ChangedRows;
import rds.request.select.OnlyKeys;
import rds.request.select.RowSelection;
import rds.request.select.RowSelector;
import rds.request.tables.TargetTables;
import rds.task.PullStep;
import rds.task.RequestTask;

/**
 * A run's feeds, which are opened before anything is written, and outlive a rollback. Only a site
 * that takes part in comparisons is ever asked twice: any other source may be a queue.
 */
public final class Fetcher implements AutoCloseable {
  private static final int CONFLICT = 409;
  private static final int TOO_LARGE = 413;

  private final RequestRun.Setting setting;
  private final Session session;
  private final RowSelector selector;
  private final Consumer<String> warnings;

  /** Consecutive steps with one URL share a feed, and so see one state of its source. */
  private final List<List<PullStep>> groups = new ArrayList<>();

  private final Map<PullStep, Feed> feeds = new LinkedHashMap<>();
  private final Map<PullStep, RowSelection> selections = new HashMap<>();

  public Fetcher(
      RequestRun.Setting setting,
      Session session,
      TargetTables schema,
      List<RequestTask.Step> steps,
      Consumer<String> warnings) {
    this.setting = setting;
    this.session = session;
    this.selector = new RowSelector(setting, session, schema, steps);
    this.warnings = warnings;
    RequestTask.Step previous = null;
    for (RequestTask.Step step : steps) {
      if (step instanceof PullStep pull) {
        if (!(previous instanceof PullStep other && shareFeed(pull, other))) {
          groups.add(new ArrayList<>());
        }
        groups.get(groups.size() - 1).add(pull);
      }
      previous = step;
    }
  }

  /** Opens each feed that is not open, in the order of the steps, and one at a time. */
  public void fetch() {
    for (List<PullStep> group : groups) {
      if (!feeds.containsKey(group.get(0))) {
        feeds().forEach(Feed::await);
        setting.progress().begin("Connecting");
        if (!followRecalled(group)) {
          open(group);
        }
      }
    }
  }

  /** Widens the selections of these steps. Their feeds are fetched again, and no other. */
  public void fallBack(List<PullStep> steps) {
    if (!widen(steps, any -> true)) {
      throw Failure.failed(
          "<Only> gives a key that the table spells otherwise, as in another letter case. Select it from the table itself.");
    }
    groups.stream().filter(group -> group.stream().anyMatch(steps::contains)).forEach(this::close);
  }

  /** Others have written the local rows, on which the selections rest. */
  public void forgetSelections() {
    groups.stream()
        .filter(
            group ->
                feeds.get(group.get(0)) instanceof SiteFeed site && site.description().compares())
        .forEach(this::close);
  }

  public Feed feed(PullStep step) {
    return requireNonNull(feeds.get(step));
  }

  public List<Feed> feeds() {
    return feeds.values().stream().distinct().toList();
  }

  /** Where the source was not asked for an {@code Only}'s keys, they are picked from all rows. */
  public RowSelection selection(PullStep step, MergeTarget target) {
    if (step.only() != null && selection(step).fallback().isEmpty()) {
      select(step, OnlyKeys.filtering(session, target, step, setting.scratch()));
    }
    return selection(step);
  }

  public void committed() {
    selections.values().forEach(RowSelection::committed);
    List<Feed> stored = new ArrayList<>(feeds());
    // A queue would forget the rows that were left out.
    feeds.forEach(
        (step, feed) -> {
          if (feed instanceof SiteFeed && selection(step).leftRowsOut()) {
            stored.remove(feed);
          }
        });
    stored.forEach(Feed::committed);
  }

  @Override
  public void close() {
    groups.forEach(this::close);
  }

  private boolean shareFeed(PullStep a, PullStep b) {
    return setting.options().from() != null || a.feed().url().equals(b.feed().url());
  }

  /** Saves asking for a description. Only positions prove that the last run's still holds. */
  private boolean followRecalled(List<PullStep> group) {
    RunHints last = setting.cues();
    if (last == null
        || setting.options().from() != null
        || !group.stream().allMatch(selector::mayFollow)) {
      return false;
    }
    URI url = setting.wire().resolve(group.get(0).feed().url());
    Optional<RunHints.Cue> cue =
        last.sources().stream()
            .filter(its -> its.asked().equals(url) && its.followed())
            .findFirst();
    if (cue.isEmpty()) {
      return false;
    }
    SiteFeed site = select(group, cue.get().description(), cue.get().url());
    return group.stream().allMatch(step -> selection(step) instanceof ChangedRows)
        && ask(site, group);
  }

  private void open(List<PullStep> group) {
    close(group);
    HttpCalls wire = setting.wire();
    Path saved = setting.options().from();
    ConditionalFetch copies = new ConditionalFetch(setting.scratch().resolve("feeds"), wire);
    Download first =
        saved != null ? wire.open(saved) : copies.fetch(PageWalk.url(group.get(0).feed().url(), 1));
    Optional<TaskDescription> description =
        saved != null
            ? Optional.empty()
            : HttpCalls.read(
                first,
                false,
                in ->
                    ResponseDocument.isAt(in, TaskDescription.ROOT)
                        ? Optional.of(TaskDescription.read(in))
                        : Optional.empty());
    if (description.isPresent()) {
      boolean answered = false;
      while (!answered) {
        answered = ask(select(group, description.get(), first.uri()), group);
      }
    } else if (HttpCalls.read(
        first, false, in -> ResponseDocument.isAt(in, ResponseDocument.ROOT))) {
      use(new PlainFeed(first, group, wire), group);
    } else {
      ForeignFeed foreign = new ForeignFeed(first, group, setting, copies, warnings);
      use(foreign, group);
      foreign.fetch();
    }
  }

  private SiteFeed select(List<PullStep> group, TaskDescription description, URI url) {
    SiteFeed site =
        new SiteFeed(
            description, url, setting.wire(), new Acknowledgement(session, description, group));
    use(site, group);
    Map<String, Long> readers =
        group.stream().collect(groupingBy(step -> site.datasetOf(step).alias(), counting()));
    for (PullStep step : group) {
      boolean alone = requireNonNull(readers.get(site.datasetOf(step).alias())) == 1;
      select(step, selector.select(step, site, alone));
    }
    return site;
  }

  /** False if the request was refused, and some steps have fallen back on another. */
  private boolean ask(SiteFeed site, List<PullStep> group) {
    setting.progress().begin("Connecting");
    try {
      site.fetch(setting.options().mode() == Mode.APPLY);
      return true;
    } catch (HttpError e) {
      // The source does not know the changes after a position, or else its rows changed while they
      // were being compared. A proxy may also find a list of keys too long.
      Predicate<RowSelection> hasGap =
          rows ->
              rows instanceof ChangedRows changes
                  && GapHeader.covers(e.header(GapHeader.NAME), changes.alias());
      if ((e.status() == CONFLICT && widen(group, hasGap))
          || ((e.status() == CONFLICT || e.status() == TOO_LARGE)
              && widen(group, rows -> !(rows instanceof ChangedRows)))) {
        return false;
      }
      if (e.status() != TOO_LARGE || !site.description().compares()) {
        throw e;
      }
      close(group);
      use(new PlainFeed(setting.wire().get(site.url(), Map.of()), group, setting.wire()), group);
      return true;
    }
  }

  /** Whether any of these selections had a fallback. */
  private boolean widen(List<PullStep> steps, Predicate<RowSelection> which) {
    List<PullStep> widened =
        steps.stream()
            .filter(step -> which.test(selection(step)) && selection(step).fallback().isPresent())
            .toList();
    widened.forEach(step -> selector.fallBack(step, selection(step).fallback().orElseThrow()));
    return !widened.isEmpty();
  }

  private void use(Feed feed, List<PullStep> group) {
    group.forEach(step -> feeds.put(step, feed));
  }

  private RowSelection selection(PullStep step) {
    return selections.getOrDefault(step, new RowSelection.All());
  }

  private void select(PullStep step, RowSelection rows) {
    selection(step).close();
    selections.put(step, rows);
  }

  private void close(List<PullStep> group) {
    Optional.ofNullable(feeds.get(group.get(0))).ifPresent(Feed::close);
    for (PullStep step : group) {
      feeds.remove(step);
      select(step, new RowSelection.All());
    }
  }
}
