package rds.feed;

import com.dynatrace.hash4j.hashing.HashStream64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.Limit;
import rds.Progress;
import rds.protocol.RowSink;
import rds.remote.BodyFile;
import rds.remote.Download;
import rds.remote.HttpCalls;
import rds.remote.Urls;
import rds.value.Row;

/** Fetches every page of a feed to disk, where they can be read until this is closed. */
public final class PageWalk implements AutoCloseable {
  private static final String NUMBER = "{page}";

  /** Hashes a page's rows, to notice a page that repeats an earlier one. */
  private record PageHash(String rowAlias, List<String> aliases, HashStream64 hash)
      implements RowSink {
    @Override
    public void accept(Row row) {
      hash.putBytes(row.bytes(), 0, row.packedLength());
    }
  }

  private final HttpCalls http;
  private final Progress progress;
  private final BodyFile bodies;

  public PageWalk(HttpCalls http, Path scratch, Progress progress) {
    this.http = http;
    this.progress = progress;
    this.bodies = new BodyFile(scratch);
  }

  /** Whether a task's URL has a place for the page's number. */
  public static boolean counts(String url) {
    return url.contains(NUMBER);
  }

  public static String url(String written, int page) {
    return written.replace(NUMBER, Integer.toString(page));
  }

  /**
   * The pages in order.
   *
   * @param numbered the URL with a place for the number; null to follow the layout's links
   * @param rows some aliases for each row path
   */
  public List<Download> from(
      Download first,
      @Nullable String numbered,
      FeedLayout layout,
      Map<String, List<String>> rows) {
    List<Download> pages = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    String root = null;
    for (Download fetched = first; ; ) {
      progress.begin("Fetching page " + (pages.size() + 1));
      Download page = bodies.add(fetched);
      http.drop(fetched);
      pages.add(page);
      HashStream64 hash = Hashing.xxh3_64().hashStream();
      List<PageHash> sinks = new ArrayList<>();
      rows.forEach((path, aliases) -> sinks.add(new PageHash(path, aliases, hash)));
      ForeignReader reader = new ForeignReader(sinks, layout).read(FeedPage.of(page));
      // An error page has no rows and no link, and would pass for the end.
      if (root != null && !root.equals(reader.root())) {
        throw Failure.failed(
            "%s answered with <%s>, where the first page is <%s>. Try again later."
                .formatted(page.uri(), reader.root(), root));
      }
      root = reader.root();
      Optional<URI> next;
      if (numbered != null) {
        boolean empty = IntStream.range(0, sinks.size()).allMatch(sink -> reader.rows(sink) == 0);
        if (!empty && !seen.add(Long.toString(hash.getAsLong()))) {
          throw Failure.failed(
              "%s repeats the rows of an earlier page, so no empty page may ever come. Check each <Alias> and the place of {page}, or use <NextPage>."
                  .formatted(page.uri()));
        }
        next =
            empty ? Optional.empty() : Optional.of(http.resolve(url(numbered, pages.size() + 1)));
      } else {
        next = reader.nextLink().map(link -> follow(page, link));
        if (next.isPresent() && !seen.add(next.get().toString())) {
          throw Failure.failed(
              page.uri()
                  + " links back to an earlier page. Check that <NextPage> finds the next link.");
        }
      }
      if (next.isEmpty()) {
        return pages;
      }
      if (pages.size() >= Limit.PAGES.value()) {
        throw Failure.failed(first.uri() + " has more than " + Limit.PAGES.describe());
      }
      fetched = http.get(next.get(), Map.of());
    }
  }

  private static URI follow(Download page, String link) {
    if (page.uri().getScheme().equals("file")) {
      throw Failure.failed(
          page.uri() + " is only one page of its feed. Run the task without --from.");
    }
    return Urls.follow(page.uri(), link);
  }

  @Override
  public void close() {
    bodies.close();
  }
}
