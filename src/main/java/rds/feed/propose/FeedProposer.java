package rds.feed.propose;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import rds.Progress;
import rds.feed.FeedLayout;
import rds.feed.FeedPage;
import rds.feed.ForeignReader;
import rds.feed.PageWalk;
import rds.feed.propose.FeedTable.FeedValue;
import rds.remote.Download;
import rds.remote.HttpCalls;

/** Proposes the steps for someone else's XML, from all of its pages. */
record FeedProposer(String url, TaskDraft draft, Path scratch) {

  void propose(Download first, HttpCalls http) {
    List<FeedPage> pages = List.of(FeedPage.of(first));
    Outline outline = Outline.of(pages);
    List<FeedTable> tables = new TableFinder(outline).tables();
    if (tables.isEmpty()) {
      return;
    }
    boolean numbered = PageWalk.counts(url);
    String nextPage = numbered ? null : outline.nextPage().orElse(null);
    if (!numbered && nextPage == null) {
      propose(outline, pages, null);
      return;
    }
    FeedTable main = tables.get(0);
    try (PageWalk walk = new PageWalk(http, scratch, new Progress())) {
      pages =
          walk
              .from(
                  first,
                  numbered ? url : null,
                  new FeedLayout(nextPage, outline.names.namespaces(), Map.of(), Set.of()),
                  Map.of(main.rows().path(), main.values().stream().map(FeedValue::alias).toList()))
              .stream()
              .map(FeedPage::of)
              .toList();
      propose(Outline.of(pages), pages, nextPage);
    }
  }

  private void propose(Outline outline, List<FeedPage> pages, @Nullable String nextPage) {
    TableFinder found = new TableFinder(outline);
    List<FeedTable> tables = found.tables();
    Map<ElementKind, FeedStep> steps = new HashMap<>();
    try {
      // A table's rows carry their parent's key, which must be known before they are read.
      for (int level = 0; steps.size() < tables.size(); level++) {
        List<FeedStep> batch = new ArrayList<>();
        for (FeedTable table : tables) {
          if (table.level() == level) {
            FeedStep parent = table.parent() == null ? null : steps.get(table.parent().rows());
            String title = outline.title(table.rows());
            String name = draft.newTable(parent == null ? title : parent.name() + "_" + title);
            FeedStep step = new FeedStep(outline, table, parent, name, scratch);
            steps.put(table.rows(), step);
            batch.add(step);
          }
        }
        profile(batch, outline, pages);
      }
      for (int i = 0; i < tables.size(); i++) {
        requireNonNull(steps.get(tables.get(i).rows())).addTo(draft, url, nextPage, i == 0);
      }
    } finally {
      steps.values().forEach(FeedStep::close);
    }
    found.leftOut().stream().filter(path -> !path.equals(nextPage)).forEach(draft::leaveOut);
    draft.declare(outline.names.namespaces());
  }

  /** Reads the rows just as a run will. */
  private static void profile(List<FeedStep> steps, Outline outline, List<FeedPage> pages) {
    Map<String, Integer> headerRows = new HashMap<>();
    steps.forEach(step -> headerRows.put(step.profile().rowAlias(), step.headerRows()));
    ForeignReader reader =
        new ForeignReader(
            steps.stream().map(FeedStep::profile).toList(),
            new FeedLayout(null, outline.names.namespaces(), headerRows, Set.of()));
    pages.forEach(reader::read);
    steps.forEach(FeedStep::chooseKey);
  }
}
