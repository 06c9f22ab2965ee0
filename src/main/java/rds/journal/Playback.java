package rds.journal;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.Progress;
import rds.database.Database;
import rds.database.Session;
import rds.database.Table;
import rds.database.TableColumn;
import rds.journal.Entry.Part;
import rds.merge.Image;
import rds.merge.Image.Field;
import rds.merge.Image.Role;
import rds.merge.Mapped;
import rds.merge.Outcome;
import rds.merge.Patch;
import rds.merge.Patch.Action;
import rds.merge.Patch.Step;
import rds.merge.Recorder;
import rds.merge.Target;
import rds.merge.WriteTransaction;
import rds.track.Positions;
import rds.value.Converter;
import rds.value.ValueType;

/** Plays entries backwards or forwards into one database, in one transaction. */
public final class Playback implements AutoCloseable {
  private final Journal journal;
  private final WriteTransaction transaction;
  private final Session session;
  private final Map<Reading, Target> targets = new HashMap<>();
  private final Set<String> warnings = new LinkedHashSet<>();
  private final Set<String> checked = new HashSet<>();

  /** Some columns of an image, and what each is to the step that reads them. */
  private record Reading(String table, List<Field> fields, @Nullable String criteria) {}

  public Playback(Journal journal, Database database, Recorder recorder, Progress progress) {
    this.journal = journal;
    this.transaction =
        WriteTransaction.open(database, Playback.class.getName().hashCode(), recorder, progress);
    this.session = transaction.session();
  }

  @Override
  public void close() {
    transaction.close();
  }

  /** What the journal does not cover, where that applies. */
  public List<String> warnings() {
    return List.copyOf(warnings);
  }

  /** Reverses a run, and commits; unless its rows are no longer as it left them. */
  public List<Outcome> undo(Entry entry) {
    List<List<Step>> merges = new ArrayList<>();
    for (List<Part> parts : entry.merges()) {
      merges.add(0, parts.stream().flatMap(part -> backwards(entry.run(), part)).toList());
    }
    warn(entry, "undone");
    try {
      return play(merges);
    } catch (Patch.Conflict e) {
      throw Failure.failed(
          "Run %d cannot be undone, because rows have changed since: %s\nNothing was changed. Undo the later runs first, or put those rows back."
              .formatted(entry.run(), e.getMessage()));
    }
  }

  /** Repeats runs, whatever the rows are now, and commits. */
  public List<Outcome> replay(List<Entry> entries) {
    List<List<Step>> merges = new ArrayList<>();
    // A table that was made after the backup, or dropped for good, must not block the others.
    boolean anyThere =
        entries.stream().flatMap(entry -> entry.parts().stream()).anyMatch(this::hasTable);
    for (Entry entry : entries) {
      for (List<Part> parts : entry.merges()) {
        merges.add(
            parts.stream()
                .filter(part -> !anyThere || hasTable(part))
                .flatMap(part -> forwards(entry.run(), part))
                .toList());
      }
      warn(entry, "replayed");
    }
    try {
      return play(merges);
    } catch (Patch.Conflict e) {
      throw Failure.failed(
          "The replay failed, and nothing was changed: %s\nSkip the runs that rest on a skipped one too, or put right the rows that are in the way."
              .formatted(e.getMessage()));
    }
  }

  private List<Outcome> play(List<List<Step>> merges) {
    Patch patch = new Patch(session, transaction.recorder(), transaction.progress());
    transaction.beginDdl();
    merges.forEach(patch::prepare);
    transaction.beginWriting();
    merges.forEach(patch::apply);
    List<Outcome> outcomes = patch.finish();
    // A source's change log knows nothing of this, so the next run must compare in full.
    targets.values().stream().map(Target::table).distinct().forEach(new Positions(session)::forget);
    transaction.commit();
    return outcomes;
  }

  private Stream<Step> backwards(long run, Part part) {
    Image image = part.image();
    Table table = table(image.table());
    // Several rows may share the step's key, and each must get its own values back.
    boolean unique =
        table.isUnique(image.columns().stream().limit(image.keys()).map(Field::name).toList());
    Function<Field, @Nullable Role> updated =
        field ->
            field.role() != Role.KEPT
                ? field.role()
                : !unique && table.primaryKey().contains(field.name()) ? Role.KEY : null;
    Function<Field, @Nullable Role> whole =
        field -> field.role() == Role.KEY ? Role.KEY : Role.WRITTEN;
    return switch (image.kind()) {
      case INSERTED ->
          Stream.of(
              step(Action.EXPECT, run, part, whole), step(Action.REMOVE, run, part, Playback::key));
      case AFTER_UPDATE -> Stream.of(step(Action.EXPECT, run, part, updated));
      case BEFORE_UPDATE -> Stream.of(step(Action.PUT, run, part, updated));
      case DELETED -> Stream.of(step(Action.ADD, run, part, Field::role));
    };
  }

  private Stream<Step> forwards(long run, Part part) {
    return switch (part.image().kind()) {
      case INSERTED, AFTER_UPDATE -> Stream.of(step(Action.PUT, run, part, Field::role));
      case BEFORE_UPDATE -> Stream.of();
      case DELETED -> Stream.of(step(Action.REMOVE, run, part, Playback::key));
    };
  }

  private static @Nullable Role key(Field field) {
    return field.role() == Role.KEY ? Role.KEY : null;
  }

  /** A step that reads the columns which are given a role, those of the key first. */
  private Step step(Action action, long run, Part part, Function<Field, @Nullable Role> roles) {
    List<Field> all = part.image().columns();
    List<Field> fields = new ArrayList<>();
    List<Integer> positions = new ArrayList<>();
    for (Role role : Role.values()) {
      for (int i = 0; i < all.size(); i++) {
        if (roles.apply(all.get(i)) == role) {
          fields.add(new Field(all.get(i).name(), all.get(i).type(), role));
          positions.add(i);
        }
      }
    }
    Reading reading = new Reading(part.image().table(), fields, part.image().criteria());
    int[] columns = positions.stream().mapToInt(Integer::intValue).toArray();
    return new Step(
        action,
        targets.computeIfAbsent(reading, this::target),
        sink ->
            journal.read(
                run,
                part,
                columns,
                row -> {
                  sink.accept(row);
                  return true;
                }));
  }

  private Target target(Reading reading) {
    Table table = table(reading.table());
    session.dialect().checkTransactional(session, table);
    int keys = (int) reading.fields().stream().filter(field -> field.role() == Role.KEY).count();
    List<Mapped> fields = reading.fields().stream().map(field -> mapped(table, field)).toList();
    return new Target(table, fields, keys, reading.criteria(), null, false);
  }

  private Mapped mapped(Table table, Field field) {
    TableColumn column =
        table
            .column(field.name())
            .orElseThrow(
                () ->
                    Failure.failed(
                        "The journal has values for %s.%s, but the table has no such column. Add it first."
                            .formatted(table.name(), field.name())));
    if (column.type().kind() == ValueType.Kind.ANY
        || session.dialect().verbatim(column).equals(field.type())) {
      column = column.typed(field.type());
    }
    return new Mapped(
        column,
        field.name(),
        new Converter(field.type(), null, column.type()),
        null,
        field.role() == Role.KEPT ? Mapped.Role.INITIAL : Mapped.Role.SYNCED);
  }

  private boolean hasTable(Part part) {
    return session.table(part.image().table()).isPresent();
  }

  private Table table(String name) {
    return session
        .table(name)
        .orElseThrow(
            () ->
                Failure.failed(
                    "The journal has rows for the table %s, which this database lacks. Create it first, or name another database with --db."
                        .formatted(name)));
  }

  private void warn(Entry entry, String verb) {
    if (entry.ranSql()) {
      warnings.add(
          "The task %s has a <RunSQL>, whose changes are not in the journal and were not %s."
              .formatted(entry.origin().task(), verb));
    }
    entry.parts().stream()
        .map(part -> part.image().table())
        .filter(checked::add)
        .forEach(this::warnOf);
  }

  private void warnOf(String table) {
    if (session.table(table).isEmpty()) {
      warnings.add("This database has no table %s, so its rows were left out.".formatted(table));
      return;
    }
    List<String> reached = session.cascadesFrom(table);
    if (!reached.isEmpty()) {
      warnings.add(
          "Changes to %s cascade to %s. What a cascade deletes or changes is not in the journal."
              .formatted(table, String.join(", ", reached)));
    }
  }
}
