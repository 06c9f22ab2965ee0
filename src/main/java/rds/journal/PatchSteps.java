package rds.journal;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import rds.Failure;
import rds.database.Session;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.journal.JournalEntry.Part;
import rds.merge.Patch.Action;
import rds.merge.Patch.Step;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.MergeTarget;
import rds.merge.record.RowImage.Field;
import rds.value.Converter;
import rds.value.ValueType;

/** Makes a patch's steps from the parts of entries, for the tables as they are now. */
final class PatchSteps {
  /** What a step does with a column. */
  enum Use {
    /** It is part of the key by which the row is found. */
    FIND(MappedColumn.Role.SYNCED),
    /** The row must have this value. */
    MATCH(MappedColumn.Role.SYNCED),
    /** It is written with the row, and a trigger may overrule it. */
    OFFER(MappedColumn.Role.STAMP),
    /** Likewise, but only in a new row. */
    FILL(MappedColumn.Role.INITIAL),
    SKIP(MappedColumn.Role.INITIAL);

    private final MappedColumn.Role role;

    Use(MappedColumn.Role role) {
      this.role = role;
    }
  }

  private record Used(Field field, Use use) {}

  private record TargetKey(
      String table, List<Used> fields, @Nullable String criteria, boolean triggersOff) {}

  private final Journal journal;
  private final Session session;
  private final Map<TargetKey, MergeTarget> targets = new HashMap<>();

  PatchSteps(Journal journal, Session session) {
    this.journal = journal;
    this.session = session;
  }

  /** Those of all steps so far. */
  Collection<MergeTarget> targets() {
    return targets.values();
  }

  Step of(Action action, long run, Part part, Function<Field, Use> uses) {
    List<Field> all = part.image().columns();
    List<Use> chosen = all.stream().map(uses).toList();
    List<Used> fields = new ArrayList<>();
    List<Integer> positions = new ArrayList<>();
    for (Use use : List.of(Use.FIND, Use.MATCH, Use.OFFER, Use.FILL)) {
      for (int i = 0; i < all.size(); i++) {
        if (chosen.get(i) == use) {
          fields.add(new Used(all.get(i), use));
          positions.add(i);
        }
      }
    }
    TargetKey key =
        new TargetKey(
            part.image().table(), fields, part.image().criteria(), part.image().triggersOff());
    int[] columns = positions.stream().mapToInt(Integer::intValue).toArray();
    MergeTarget target = targets.computeIfAbsent(key, this::target);
    return new Step(action, target, sink -> journal.read(run, part, columns, sink));
  }

  Table table(Part part) {
    return table(part.image().table());
  }

  private MergeTarget target(TargetKey key) {
    Table table = table(key.table());
    session.dialect().checkTransactional(table);
    int keys = (int) key.fields().stream().filter(each -> each.use() == Use.FIND).count();
    List<MappedColumn> fields = key.fields().stream().map(each -> mapped(table, each)).toList();
    var rules = new MergeTarget.Rules(key.triggersOff(), false, false, true, false);
    return new MergeTarget(table, fields, keys, key.criteria(), null, false, List.of(), rules);
  }

  private MappedColumn mapped(Table table, Used used) {
    Field field = used.field();
    TableColumn column = table.column(field.name()).orElse(null);
    if (column == null) {
      throw Failure.failed(
          "The journal has values for %s.%s, but the table has no such column. Add it first."
              .formatted(table.name(), field.name()));
    }
    if (field.type().isLiteral()
        ? session.dialect().hasLiterals()
        : column.type().kind() == ValueType.Kind.ANY
            || session.dialect().verbatim(column).equals(field.type())) {
      column = column.typed(field.type());
    }
    Converter converter = new Converter(field.type(), null, column.type());
    return new MappedColumn(column, field.name(), converter, null, used.use().role);
  }

  private Table table(String name) {
    String lacking =
        "The journal has rows for the table %s, which this database lacks. Create it first, or name another database with --db.";
    return session.table(name).orElseThrow(() -> Failure.failed(lacking.formatted(name)));
  }
}
