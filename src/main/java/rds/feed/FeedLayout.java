package rds.feed;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import rds.task.Field;
import rds.task.PullStep;

/**
 * What a task says of a feed, beside the paths of its rows and fields.
 *
 * @param nextPage the path of the link to the next page
 * @param namespaces the URI of each prefix that the task declares
 * @param headerRows how many rows are headings, by row path
 * @param defaulted the aliases whose fields have a {@code Value}
 */
public record FeedLayout(
    @Nullable String nextPage,
    Map<String, String> namespaces,
    Map<String, Integer> headerRows,
    Set<String> defaulted) {

  /** The layout of the feed that these steps share. */
  public static FeedLayout of(List<PullStep> steps) {
    String nextPage = null;
    Map<String, Integer> headerRows = new HashMap<>();
    Set<String> defaulted = new HashSet<>();
    for (PullStep step : steps) {
      PullStep.Feed feed = step.feed();
      if (feed.nextPage() != null) {
        if (nextPage != null && !nextPage.equals(feed.nextPage())) {
          throw step.place()
              .wrong("Steps with one <URL> share its pages. Give them the same <NextPage>.");
        }
        nextPage = feed.nextPage();
      }
      if (headerRows.computeIfAbsent(feed.rowAlias(), any -> feed.headerRows())
          != feed.headerRows()) {
        throw step.place().wrong("Steps that read the same rows need the same <HeaderRows>.");
      }
      step.fields().stream()
          .filter(field -> field.value() != null)
          .map(Field::alias)
          .forEach(defaulted::add);
    }
    return new FeedLayout(nextPage, steps.get(0).feed().namespaces(), headerRows, defaulted);
  }

  /** A layout that says no more than where the next link is, if anywhere. */
  public static FeedLayout linkedBy(@Nullable String nextPage) {
    return new FeedLayout(nextPage, Map.of(), Map.of(), Set.of());
  }

  public FeedLayout withoutLink() {
    return new FeedLayout(null, namespaces, headerRows, defaulted);
  }
}
