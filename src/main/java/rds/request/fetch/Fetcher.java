package rds.request.fetch;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;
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
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.capture.Fingerprints;
import rds.database.Session;
import rds.feed.ConditionalFetch;
import rds.feed.Feed;
import rds.feed.ForeignFeed;
import rds.feed.PageWalk;
import rds.merge.plan.MergeTarget;
import rds.protocol.Dataset;
import rds.protocol.GapHeader;
import rds.protocol.ResponseDocument;
import rds.protocol.TaskDescription;
import rds.remote.Download;
import rds.remote.HttpCalls;
import rds.remote.HttpError;
import rds.remote.PartialDownload;
import rds.request.context.RunContext;
import rds.request.context.StepIds;
import rds.request.select.ChangedRows;
import rds.request.select.Comparison;
import rds.request.select.OnlyKeys;
import rds.request.select.RowSelection;
import rds.request.select.RowSelector;
import rds.request.select.UnchangedRows;
import rds.task.PullStep;
import rds.task.RequestTask;

/**
 * A run's feeds, which are opened before anything is written, and outlive a rollback. Only a site
 * that takes part in comparisons is ever asked twice: any other source may be a queue.
 */
public final class Fetcher implements AutoCloseable {
  private static final int CONFLICT = 409;
  private static final int TOO_LARGE = 413;

  private final RunContext context;
  private final Session session;
  private final RowSelector selector;
  private final Map<String, Download> described;
  private final @Nullable RunHints last;

  /** Consecutive steps with one URL share a feed, and so see one state of its source. */
  private final List<List<PullStep>> groups = new ArrayList<>();

  private final Map<PullStep, Feed> feeds = new LinkedHashMap<>();
  private final Map<PullStep, RowSelection> selections = new HashMap<>();

  /** {@code described} has, by URL, the answers of sites that have been asked already. */
  public Fetcher(
      RunContext context,
      Session session,
      Map<String, Download> described,
      @Nullable RunHints last) {
    List<RequestTask.Step> steps = context.steps();
    this.described = described;
    this.last = last;
    this.context = context;
    this.session = session;
    this.selector = new RowSelector(context, session, steps);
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

  /**
   * Opens each feed that is not open, one at a time. A site first describes its task, and is then
   * asked for the rows that {@link RowSelector} chooses.
   */
  public void chooseRowsAndFetch() {
    for (List<PullStep> group : groups) {
      if (!feeds.containsKey(group.get(0))) {
        feeds().forEach(Feed::await);
        context.progress().begin("Connecting");
        PullStep.From from = group.get(0).feed().from();
        if (from != null && context.savedStream() == null) {
          openLocal(group, from.database());
        } else if (!followLastRun(group)) {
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

  /**
   * Drops the selections that were made from local rows, since another writer has changed those.
   */
  public void forgetSelections() {
    groups.stream()
        .filter(
            group ->
                feeds.get(group.get(0)) instanceof LocalFeed
                    || (feeds.get(group.get(0)) instanceof SiteFeed site
                        && site.description().compares()))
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
      select(step, OnlyKeys.filtering(session, target, step, context.scratch()));
    }
    return selection(step);
  }

  /** Notes whether the run has found a step's tables equal, before it commits. */
  public void remember(PullStep step, boolean equal) {
    if (!(selection(step) instanceof UnchangedRows)) {
      Optional<String> source = feed(step).head(step).map(Dataset::position);
      selector
          .equalTables()
          .remember(step, equal, source.filter(its -> !its.equals(Fingerprints.ASK)));
    }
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
    return context.savedStream() != null || a.feed().url().equals(b.feed().url());
  }

  /**
   * Asks for changes by the last run's description, which saves a request. A stale one is refused.
   */
  private boolean followLastRun(List<PullStep> group) {

    if (last == null
        || described.containsKey(group.get(0).feed().url())
        || context.savedStream() != null
        || !group.stream().allMatch(selector::mayFollow)) {
      return false;
    }
    URI url = context.http().resolve(group.get(0).feed().url());
    Optional<RunHints.Source> source =
        last.sources().stream()
            .filter(its -> its.asked().equals(url) && its.followed())
            .findFirst();
    if (source.isEmpty()) {
      return false;
    }
    SiteFeed site = select(group, source.get().description(), source.get().url());
    return group.stream().allMatch(step -> selection(step) instanceof ChangedRows)
        && request(site, group);
  }

  private void open(List<PullStep> group) {
    close(group);
    HttpCalls http = context.http();
    Path saved = context.savedStream();
    ConditionalFetch copies = new ConditionalFetch(context.scratch().resolve("feeds"), http);
    String url = group.get(0).feed().url();
    Download first =
        saved != null
            ? http.open(saved)
            : requireNonNullElseGet(described.get(url), () -> copies.fetch(PageWalk.url(url, 1)));
    if (saved == null && first.read(in -> ResponseDocument.isAt(in, TaskDescription.ROOT))) {
      TaskDescription description = first.read(TaskDescription::read);
      boolean answered = false;
      while (!answered) {
        answered = request(select(group, description, first.uri()), group);
      }
    } else if (first.read(in -> ResponseDocument.isAt(in, ResponseDocument.ROOT))) {
      use(new PlainFeed(first, group, http), group);
    } else {
      PageWalk pages = new PageWalk(http, context.scratch(), context.progress());
      ForeignFeed foreign = new ForeignFeed(first, group, pages, copies, context.warnings());
      use(foreign, group);
      foreign.fetch(saved != null);
    }
  }

  private void openLocal(List<PullStep> group, String database) {
    LocalFeed local = new LocalFeed(context, database);
    use(local, group);
    local.open(group);
    Map<String, Long> readers =
        group.stream().collect(groupingBy(step -> step.feed().rowAlias(), counting()));
    for (PullStep step : group) {
      // The keys of an Only are picked from all rows.
      boolean compares =
          requireNonNull(readers.get(step.feed().rowAlias())) == 1 && step.only() == null;
      Dataset dataset = local.dataset(step).orElseThrow();
      RowSelector.Choice choice = selector.select(step, dataset, compares, 0);
      select(step, choice.rows());
      if (choice.fingerprinted()) {
        local.answer(step, Fingerprints.ASK);
      } else if (choice.rows() instanceof UnchangedRows none
          && !(editedCopies(List.of(step)).isEmpty() && local.answer(step, none.since()))) {
        widen(List.of(step), any -> true);
        select(step, selector.select(step, dataset, compares, 0).rows());
      }
      if (selection(step) instanceof Comparison comparison) {
        local.compare(comparison);
      }
    }
    local.fetch();
  }

  private SiteFeed select(List<PullStep> group, TaskDescription description, URI url) {
    SiteFeed site =
        new SiteFeed(
            description, url, context.http(), new Acknowledgement(session, description, group));
    use(site, group);
    Map<String, Long> readers =
        group.stream().collect(groupingBy(step -> site.datasetOf(step).alias(), counting()));
    for (PullStep step : group) {
      boolean alone = requireNonNull(readers.get(site.datasetOf(step).alias())) == 1;
      RowSelector.Choice choice =
          selector.select(step, site.datasetOf(step), alone && description.compares(), site.room());
      select(step, choice.rows());
      site.need(step, choice);
    }
    return site;
  }

  /** False if the request was refused, and some steps have fallen back on another. */
  private boolean request(SiteFeed site, List<PullStep> group) {
    context.progress().begin("Connecting");
    try {
      site.fetch(
          context.commits(),
          request -> partialDownload(site, group, request),
          () -> editedCopies(group));
      if (widen(editedCopies(group), any -> true)) {
        site.close();
        return false;
      }
      if (site.isResumed()) {
        context.warn(
            "This run went on with an earlier run's download from %s. What has changed there since that began comes with the next run."
                .formatted(site.url()));
      }
      return true;
    } catch (HttpError e) {
      // The source does not know the changes after a position, or else its rows changed while they
      // were being compared. A proxy may also find a list of keys too long.
      Predicate<RowSelection> hasGap =
          rows ->
              (rows instanceof ChangedRows changes
                      && GapHeader.covers(e.header(GapHeader.NAME), changes.dataset().alias()))
                  || (rows instanceof UnchangedRows none
                      && GapHeader.covers(e.header(GapHeader.NAME), none.alias()));
      if ((e.status() == CONFLICT && widen(group, hasGap))
          || ((e.status() == CONFLICT || e.status() == TOO_LARGE)
              && widen(group, rows -> !(rows instanceof ChangedRows)))) {
        return false;
      }
      if (e.status() != TOO_LARGE || !site.description().compares()) {
        throw e;
      }
      close(group);
      use(new PlainFeed(context.http().get(site.url(), Map.of()), group, context.http()), group);
      return true;
    }
  }

  /**
   * Rows that were sent some time ago must not take the place of newer ones. An empty table has
   * none, and nor has one that is still at the position which the request names. A queue sends its
   * rows again anyway.
   */
  private @Nullable PartialDownload partialDownload(
      SiteFeed site, List<PullStep> group, byte[] request) {
    if (!context.commits() || !site.description().compares()) {
      return null;
    }
    Predicate<PullStep> hasNoNewerRows =
        step ->
            !step.ownIds().writeBack().any()
                && (selection(step) instanceof ChangedRows || selector.isEmpty(step));
    return new PartialDownload(
        context.scratch(),
        StepIds.download(context.task(), group.get(0), site.url()),
        request,
        () -> group.stream().allMatch(hasNoNewerRows));
  }

  /** The steps that were to be skipped, but whose own table has changed. */
  private List<PullStep> editedCopies(List<PullStep> steps) {
    return steps.stream()
        .filter(step -> selection(step) instanceof UnchangedRows)
        .filter(step -> !selector.equalTables().isCopyUnchanged(step))
        .toList();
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
