package rds.journal;

import com.dynatrace.hash4j.hashing.HashStream64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import rds.database.Session;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.database.schema.TableSchema;
import rds.database.schema.Trigger;
import rds.journal.JournalEntry.Part;
import rds.journal.PatchSteps.Use;
import rds.merge.Patch.Action;
import rds.merge.Patch.Step;
import rds.merge.record.RowImage;
import rds.merge.record.RowImage.Field;
import rds.merge.record.RowImage.Role;

/** Turns an entry into the merges that reverse or repeat it. */
record PlaybackPlanner(Journal journal, Session session, PatchSteps steps) {
  /**
   * The merges that undo one of the run's.
   *
   * @param first takes away the rows with no key, which could not be found again after a cascade
   * @param main writes the rows that the run wrote, and brings back those that cascades took
   * @param then mends the rows that cascades changed, now that their parents are back
   */
  private record Reversal(List<Step> first, List<Step> main, List<Step> then) {}

  List<List<Step>> backwards(JournalEntry entry) {
    List<List<Step>> merges = new ArrayList<>();
    for (List<Part> parts : entry.merges()) {
      Reversal reversal = new Reversal(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
      parts.forEach(part -> reverse(entry, part, reversal));
      merges.addAll(0, List.of(reversal.first(), reversal.main(), reversal.then()));
    }
    return merges.stream().filter(merge -> !merge.isEmpty()).toList();
  }

  /** What cascades did is left to the database, which does it again. */
  List<List<Step>> forwards(JournalEntry entry, Predicate<Part> wanted) {
    return entry.merges().stream()
        .map(
            parts ->
                parts.stream()
                    .filter(part -> !part.image().cascaded() && wanted.test(part))
                    .flatMap(part -> repeat(entry, part))
                    .toList())
        .toList();
  }

  private void reverse(JournalEntry entry, Part part, Reversal into) {
    RowImage image = part.image();
    long run = entry.run();
    if (image.kind() == RowImage.Kind.UNCHANGED) {
      return;
    }
    if (image.keys() == 0) {
      boolean added =
          image.kind() == RowImage.Kind.INSERTED || image.kind() == RowImage.Kind.REPLACING;
      (added ? into.first() : into.then())
          .add(
              steps.of(
                  added ? Action.REMOVE : Action.ADD,
                  run,
                  part,
                  added || image.cascaded() ? field -> Use.MATCH : whole(part)));
      return;
    }
    Action expect = image.cascaded() ? Action.EXPECT_CASCADE : Action.EXPECT;
    switch (image.kind()) {
      case INSERTED -> {
        into.main().add(steps.of(expect, run, withLaterColumns(entry, part), asLeft(part)));
        into.main().add(steps.of(Action.REMOVE, run, part, PlaybackPlanner::key));
      }
      case DELETED -> into.main().add(steps.of(Action.ADD, run, part, whole(part)));
      case AFTER_UPDATE -> {
        Function<Field, Use> uses = updated(entry, part);
        Function<Field, Use> certain = uses.andThen(use -> use == Use.OFFER ? Use.SKIP : use);
        into.main().add(steps.of(expect, run, part, certain));
        for (Part before : entry.before(part)) {
          (image.cascaded() ? into.then() : into.main())
              .add(steps.of(Action.PUT, run, before, uses));
        }
      }
      case BEFORE_UPDATE, UNCHANGED -> {}
      // The parent's old key cascades back to these.
      case REPLACING -> into.main().add(steps.of(expect, run, part, PlaybackPlanner::key));
      case REPLACED -> into.then().add(steps.of(Action.EXPECT, run, part, PlaybackPlanner::key));
    }
  }

  /** A column that was added since the run starts empty, so a value there is someone's work. */
  private Part withLaterColumns(JournalEntry entry, Part part) {
    // The first release recorded only some columns.
    if (entry.version() == 1) {
      return part;
    }
    Stream<Field> later =
        unrecorded(part)
            .filter(column -> column.nullable() && column.fill() == TableColumn.Fill.NOTHING)
            .map(column -> new Field(column.name(), column.type(), Role.EMPTY));
    return new Part(part.merge(), part.image().with(later), part.blocks());
  }

  /** The table's columns of which the part knows nothing. */
  Stream<TableColumn> unrecorded(Part part) {
    Table table = steps.table(part);
    List<TableColumn> recorded =
        part.image().columns().stream().flatMap(f -> table.column(f.name()).stream()).toList();
    return table.columns().stream()
        .filter(column -> column.fill() != TableColumn.Fill.COMPUTED && !recorded.contains(column));
  }

  private Stream<Step> repeat(JournalEntry entry, Part part) {
    long run = entry.run();
    RowImage.Kind kind = part.image().kind();
    if (kind == RowImage.Kind.BEFORE_UPDATE || kind == RowImage.Kind.UNCHANGED) {
      return Stream.of();
    } else if (part.image().keys() == 0) {
      return Stream.of(repeatKeyless(entry, part));
    } else if (kind == RowImage.Kind.DELETED) {
      return Stream.of(steps.of(Action.REMOVE, run, part, PlaybackPlanner::key));
    }
    Function<Field, Use> written = written(entry, part);
    Function<Field, Use> whole = whole(part);
    if (part.image().columns().stream()
        .noneMatch(field -> written.apply(field) == Use.SKIP && whole.apply(field) == Use.MATCH)) {
      Function<Field, Use> either =
          field -> written.apply(field) == Use.SKIP ? whole.apply(field) : written.apply(field);
      return Stream.of(steps.of(Action.PUT, run, part, either));
    }
    return Stream.of(
        steps.of(Action.AMEND, run, part, written), steps.of(Action.SUPPLY, run, part, whole));
  }

  /** Leaves as many equal rows as the run did, so that repeating it twice does no harm. */
  private Step repeatKeyless(JournalEntry entry, Part part) {
    Action action = part.image().kind() == RowImage.Kind.DELETED ? Action.REMOVE : Action.PUT;
    Function<Field, Use> uses =
        field ->
            field.role() == Role.WRITTEN
                ? Use.MATCH
                : field.role() == Role.KEPT ? Use.FILL : Use.SKIP;
    Step step = steps.of(action, entry.run(), part, uses);
    return entry
        .unchanged(part)
        .map(others -> steps.of(action, entry.run(), others, uses).rows())
        .map(others -> new Step(action, step.target(), step.rows(), others))
        .orElse(step);
  }

  private static Use key(Field field) {
    return field.role() == Role.KEY ? Use.FIND : Use.SKIP;
  }

  /** To insert a row as it was, whatever a trigger makes of it or a circle leaves for later. */
  private Function<Field, Use> whole(Part part) {
    TableSchema schema = session.schema(steps.table(part));
    boolean restoresAll = !schema.isPlain() && overrulesTriggers(part);
    return field ->
        switch (field.role()) {
          case KEY -> Use.FIND;
          case WRITTEN -> Use.MATCH;
          case KEPT -> restoresAll || schema.refersBy(field.name()) ? Use.MATCH : Use.FILL;
          case EMPTY -> Use.SKIP;
        };
  }

  /** To check an inserted row. Undoing a later update may have made a trigger stamp it again. */
  private Function<Field, Use> asLeft(Part part) {
    Table table = steps.table(part);
    List<Trigger> stamping = overrulesTriggers(part) ? List.of() : onUpdate(part);
    return field ->
        switch (field.role()) {
          case KEY -> Use.FIND;
          case WRITTEN -> Use.MATCH;
          case KEPT -> stamping.stream().anyMatch(t -> sets(t, field)) ? Use.SKIP : Use.MATCH;
          case EMPTY -> table.column(field.name()).isPresent() ? Use.MATCH : Use.SKIP;
        };
  }

  private static boolean sets(Trigger trigger, Field field) {
    return Pattern.compile(
            "(?is)(\\bSET|,|;|\\bBEGIN|\\bTHEN)\\s+NEW\\.\\W?%s\\W?\\s*:?="
                .formatted(Pattern.quote(field.name())))
        .matcher(String.valueOf(trigger.body()))
        .find();
  }

  /** Several rows may share the step's key, and each must get its own values back. */
  private Function<Field, Use> updated(JournalEntry entry, Part after) {
    Table table = steps.table(after);
    RowImage image = after.image();
    boolean unique =
        table.isUnique(image.columns().stream().limit(image.keys()).map(Field::name).toList());
    Function<Field, Use> written = written(entry, after);
    return field ->
        !unique && field.role() == Role.KEPT && table.primaryKey().contains(field.name())
            ? Use.FIND
            : written.apply(field);
  }

  /** The columns that the run set, and those that the database changed along with them. */
  private Function<Field, Use> written(JournalEntry entry, Part part) {
    Set<String> stamped = stamped(entry, part);
    Use stamp = stamped.isEmpty() || overrulesTriggers(part) ? Use.MATCH : Use.OFFER;
    return field ->
        switch (field.role()) {
          case KEY -> Use.FIND;
          case WRITTEN -> Use.MATCH;
          default -> stamped.contains(field.name()) ? stamp : Use.SKIP;
        };
  }

  /** The columns that an update did not set, and that differ after it all the same. */
  private Set<String> stamped(JournalEntry entry, Part after) {
    List<Field> fields = after.image().columns();
    int[] kept =
        IntStream.range(0, fields.size()).filter(i -> fields.get(i).role() == Role.KEPT).toArray();
    if (kept.length == 0 || after.image().kind() != RowImage.Kind.AFTER_UPDATE) {
      return Set.of();
    }
    long[] sums = new long[fields.size()];
    sum(entry.run(), after, kept, 1, sums);
    entry.before(after).forEach(before -> sum(entry.run(), before, kept, -1, sums));
    return IntStream.of(kept)
        .filter(i -> sums[i] != 0)
        .mapToObj(i -> fields.get(i).name())
        .collect(Collectors.toSet());
  }

  /** Adds a hash of each value with its row's key, so that the order of rows does not matter. */
  private void sum(long run, Part part, int[] columns, int sign, long[] sums) {
    int keys = part.image().keys();
    journal.read(
        run,
        part,
        IntStream.range(0, sums.length).toArray(),
        row -> {
          String key = row.texts().subList(0, keys).toString().toLowerCase(Locale.ROOT);
          for (int i : columns) {
            HashStream64 hash = Hashing.xxh3_64().hashStream().putString(key);
            hash.putBoolean(row.hasValue(i))
                .putBytes(row.bytes(), row.from(i), row.to(i) - row.from(i));
            sums[i] += sign * hash.getAsLong();
          }
        });
  }

  /** Whether a value stays as it is written, or can be put right if a trigger overwrites it. */
  private boolean overrulesTriggers(Part part) {
    return session.enforcement().obstacle(onUpdate(part)).isEmpty();
  }

  private List<Trigger> onUpdate(Part part) {
    return session.schema(steps.table(part)).triggersOn(Trigger.Event.UPDATE);
  }
}
