package rds.task;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.PatternMatchUtils;
import rds.Names;
import rds.task.xml.Place;

/**
 * A requester's {@code SyncTable} or {@code SyncContent}: fetch rows, and store them.
 *
 * @param name the local table, or the content if {@code content} is set
 * @param exclude names of columns that the step leaves alone, in which * stands for any text
 * @param criteria which local rows the step may change or delete
 * @param deleteMissing present if rows that the source lacks are deleted
 * @param lastWins whether any number of rows may repeat a key with other values
 * @param compareEvery how long the step may follow changes before it compares all rows again
 * @param only a local query for the keys to which the step is confined
 */
public record PullStep(
    Feed feed,
    String name,
    boolean content,
    List<String> key,
    List<Field> fields,
    List<String> exclude,
    @Nullable String criteria,
    boolean createTable,
    @Nullable MaxDelete deleteMissing,
    boolean skipBadRows,
    MaxSkip maxSkip,
    boolean triggersOff,
    boolean lastWins,
    Duration compareEvery,
    @Nullable String only,
    OwnIds ownIds,
    Place place)
    implements RequestTask.Step {

  /** A run keys many maps by its steps, and hashing all of a step's fields is slow. */
  @Override
  public int hashCode() {
    return name.hashCode();
  }

  /**
   * Where the rows come from. Those from the next page to the namespaces concern foreign feeds.
   *
   * @param url with {@code from}, only a name for the source
   * @param headerRows how many rows at the top of a table are headings
   * @param parent the name of the step whose rows these stand in, and whose key theirs begins with
   * @param namespaces the URI of each prefix that the task's document declares
   * @param from present if the rows come from one of the site's own databases
   * @param wholeDatabase whether the step is one of those that a {@code SyncDatabase} becomes
   */
  public record Feed(
      String url,
      String rowAlias,
      @Nullable String nextPage,
      boolean allowEmpty,
      int headerRows,
      @Nullable String parent,
      Map<String, String> namespaces,
      @Nullable From from,
      boolean wholeDatabase) {
    public Feed(String url, String rowAlias, @Nullable String nextPage, boolean allowEmpty) {
      this(url, rowAlias, nextPage, allowEmpty, 0, null, Map.of(), null, false);
    }

    /** For rows that come from another RDS site, or else from a database of this one. */
    public static Feed of(String url, String rowAlias, @Nullable From from, boolean wholeDatabase) {
      return new Feed(url, rowAlias, null, false, 0, null, Map.of(), from, wholeDatabase);
    }
  }

  /** The site's name for a database, and the rows to read there. */
  public record From(String database, ServeStep rows) {}

  /** A step for rows that have no key, which skips the bad ones. */
  public static PullStep of(String name, boolean content, List<Field> fields, Place place) {
    return new PullStep(
        new Feed("", "", null, false),
        name,
        content,
        List.of(),
        fields,
        List.of(),
        null,
        false,
        null,
        true,
        MaxSkip.DEFAULT,
        false,
        false,
        Duration.ZERO,
        null,
        OwnIds.NONE,
        place);
  }

  public PullStep with(List<Field> others, OwnIds ids) {
    return copy(feed, others, criteria, ids);
  }

  /** The same step for rows from this URL, with other {@code criteria}. */
  public PullStep at(String url, @Nullable String covered) {
    return copy(new Feed(url, feed.rowAlias(), null, false), fields, covered, ownIds);
  }

  /** The same rules for one table of a whole database. One with no key is only fetched. */
  public PullStep forTable(
      Feed feed,
      String name,
      List<String> key,
      List<Field> fields,
      List<String> exclude,
      boolean createTable) {
    return new PullStep(
        feed,
        name,
        content,
        key,
        fields,
        exclude,
        criteria,
        createTable,
        deleteMissing,
        skipBadRows,
        maxSkip,
        triggersOff,
        lastWins,
        compareEvery,
        only,
        key.isEmpty() ? OwnIds.NONE : ownIds,
        place);
  }

  private PullStep copy(Feed feed, List<Field> fields, @Nullable String criteria, OwnIds ownIds) {
    return new PullStep(
        feed,
        name,
        content,
        key,
        fields,
        exclude,
        criteria,
        createTable,
        deleteMissing,
        skipBadRows,
        maxSkip,
        triggersOff,
        lastWins,
        compareEvery,
        only,
        ownIds,
        place);
  }

  /** Whether this is the step that the other names as its {@code Parent}. */
  public boolean isParentOf(PullStep child) {
    return name.equalsIgnoreCase(child.feed.parent())
        && feed.url().equals(child.feed.url())
        && key.size() <= child.key.size();
  }

  public boolean excludes(String column) {
    return exclude.stream().anyMatch(pattern -> matches(pattern, column));
  }

  /** Whether one of {@link #exclude} names this column, in any letter case. */
  public static boolean matches(String pattern, String column) {
    return PatternMatchUtils.simpleMatchIgnoreCase(pattern, column);
  }

  public Stream<Lookup> lookups() {
    return fields.stream().flatMap(field -> Stream.ofNullable(field.lookup()));
  }

  public boolean looksUpKey() {
    return fields.stream()
        .anyMatch(
            field ->
                field.lookup() != null && key.stream().anyMatch(field.name()::equalsIgnoreCase));
  }

  /** The field for this local column. */
  public Optional<Field> field(String column) {
    return Names.find(column, fields, Field::name);
  }
}
