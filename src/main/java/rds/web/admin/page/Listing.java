package rds.web.admin.page;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * One page of a list, as the request's {@code search} and {@code skip} choose it.
 *
 * @param skipped how many matches come before this page
 * @param matches how many of the {@code total} have the searched text in their name or key
 */
public record Listing<T>(List<T> items, long skipped, long matches, long total) {
  public static final int SIZE = 50;

  public static <T> Listing<T> of(List<T> all, Function<T, String> nameOf) {
    Builder<T> builder = new Builder<>();
    all.forEach(item -> builder.offer(nameOf.apply(item), () -> item));
    return builder.build();
  }

  /** How many matches the request wants left out. */
  public static long skip() {
    return parameter("skip").matches("[0-9]{1,15}") ? Long.parseLong(parameter("skip")) : 0;
  }

  private static String parameter(String name) {
    return requireNonNullElse(PageAnswers.request().getParameter(name), "");
  }

  /** Is offered a whole list, and holds only the page. */
  public static final class Builder<T> {
    public final String search = parameter("search").strip().toLowerCase(Locale.ROOT);
    public final long skip = skip();
    private final List<T> items = new ArrayList<>();
    private long matches;
    private long total;

    public void offer(String name, Supplier<T> item) {
      total++;
      if (matches(name) && matches++ >= skip && items.size() < SIZE) {
        items.add(item.get());
      }
    }

    public boolean matches(String name) {
      return name.toLowerCase(Locale.ROOT).contains(search);
    }

    /** Whether the rest of the list need only be counted. */
    public boolean isFull() {
      return search.isEmpty() && items.size() == SIZE;
    }

    public Listing<T> build() {
      return new Listing<>(items, skip, matches, total);
    }

    /** For a list whose length is known, and which was offered only until {@link #isFull}. */
    public Listing<T> build(long length) {
      return search.isEmpty() ? new Listing<>(items, skip, length, length) : build();
    }
  }

  public long end() {
    return skipped + items.size();
  }

  /** Where the last page starts. */
  public long last() {
    return Math.max(matches - 1, 0) / SIZE * SIZE;
  }
}
