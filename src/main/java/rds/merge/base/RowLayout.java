package rds.merge.base;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import rds.Names;
import rds.compare.RowHasher;
import rds.database.Session;
import rds.database.schema.Table;
import rds.database.schema.TableColumn;
import rds.merge.plan.MappedColumn;
import rds.merge.plan.MergeTarget;
import rds.merge.plan.ResolvedLookup;
import rds.protocol.RowsRequest.Part;
import rds.protocol.RowsRequest.Recipe;
import rds.value.Row;
import rds.value.ValueType;
import rds.value.Widening;

/**
 * The columns of a two-way step, its key's first. Every version of a row is in the form that the
 * local table stores, so that a coarser column does not look edited. A column with a {@code Lookup}
 * holds the source's ids.
 */
public final class RowLayout {
  /** Stored hashes are made with it, so it never changes. */
  public static final long SEED = 0x52_44_53;

  /** Starts a local id that stands in for the id of a row which the source does not have. */
  public static final String LOCAL_ID = "\0";

  private record Slot(String name, ValueType type, @Nullable RowValues lookup) {}

  private final String table;
  private final int keys;
  private final List<Slot> slots;
  private final RowHasher hasher;
  private final Row buffer = new Row();

  private RowLayout(String table, int keys, List<Slot> slots) {
    this.table = table;
    this.keys = keys;
    this.slots = slots;
    List<Part> parts = slots.stream().map(slot -> new Part(0, null, null, slot.type())).toList();
    hasher = RowHasher.ofStored(new Recipe(SEED, keys, parts));
  }

  public static RowLayout of(MergeTarget target) {
    List<Slot> slots = new ArrayList<>();
    for (MappedColumn field : target.synced()) {
      ResolvedLookup lookup = field.lookup();
      RowValues names =
          lookup == null
              ? null
              : RowValues.of(
                  lookup.table().written(), lookup.match().name(), lookup.result().name());
      slots.add(new Slot(field.column().name(), field.incoming(), names));
    }
    return new RowLayout(target.table().written(), target.keys(), slots);
  }

  byte[] toBytes() {
    PackedValues out = new PackedValues().add(RowValues.of(table, Integer.toString(keys)));
    for (Slot slot : slots) {
      ValueType type = slot.type();
      out.add(RowValues.of(slot.name(), type.kind().name(), "" + type.size(), "" + type.scale()));
      out.add(slot.lookup());
    }
    return out.toBytes();
  }

  static RowLayout read(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    RowValues head = requireNonNull(PackedValues.next(in));
    List<Slot> slots = new ArrayList<>();
    while (in.hasRemaining()) {
      RowValues slot = requireNonNull(PackedValues.next(in));
      ValueType type =
          ValueType.of(ValueType.Kind.valueOf(text(slot, 1)), number(slot, 2), number(slot, 3));
      slots.add(new Slot(text(slot, 0), type, PackedValues.next(in)));
    }
    return new RowLayout(text(head, 0), number(head, 1), slots);
  }

  /**
   * Without the columns that the table has lost, and with those that it has narrowed as it has
   * them.
   */
  RowLayout within(Table local) {
    List<Slot> left = new ArrayList<>(slots.subList(0, keys));
    for (Slot slot : slots.subList(keys, size())) {
      local
          .column(slot.name())
          .map(TableColumn::type)
          .map(
              type ->
                  slot.lookup() == null && Widening.of(type, slot.type()).isPresent()
                      ? new Slot(slot.name(), type, null)
                      : slot)
          .ifPresent(left::add);
    }
    return new RowLayout(table, keys, left);
  }

  /** A target that reads these columns; empty if the database no longer has them all. */
  Optional<MergeTarget> target(Session session, Table local) {
    List<MappedColumn> fields =
        slots.stream().flatMap(slot -> field(session, local, slot).stream()).toList();
    return Optional.of(new MergeTarget(local, fields, keys, MergeTarget.Rules.WITHOUT_TRIGGERS))
        .filter(any -> fields.size() == slots.size());
  }

  private static Optional<MappedColumn> field(Session session, Table local, Slot slot) {
    Optional<TableColumn> column = local.column(slot.name());
    RowValues names = slot.lookup();
    if (names == null || column.isEmpty()) {
      return column
          .map(its -> its.type().kind() == slot.type().kind() ? its : its.typed(slot.type()))
          .map(MappedColumn::asStored);
    }
    MappedColumn plain = MappedColumn.asStored(column.get());
    Optional<Table> parent = session.table(text(names, 0));
    Optional<TableColumn> match = parent.flatMap(its -> its.column(text(names, 1)));
    return parent
        .flatMap(its -> its.column(text(names, 2)))
        .filter(any -> match.isPresent())
        .map(id -> new ResolvedLookup(parent.get(), match.get(), id, column.get().type()))
        .map(
            lookup ->
                new MappedColumn(
                    plain.column(), null, plain.converter(), null, plain.role(), lookup));
  }

  /** The local table, as a task would write it. */
  public String table() {
    return table;
  }

  public int keys() {
    return keys;
  }

  public int size() {
    return slots.size();
  }

  public String name(int column) {
    return slots.get(column).name();
  }

  public ValueType type(int column) {
    return slots.get(column).type();
  }

  /** The column's position, or -1. */
  public int position(String name) {
    return Names.find(name, slots, Slot::name).map(slots::indexOf).orElse(-1);
  }

  /** The hash of a row's key, by which a comparison and the base know it. */
  public long id(RowValues row) {
    return id(row.first(keys).into(buffer));
  }

  public long id(Row row) {
    return hasher.keyOf(row);
  }

  /** The hash of a whole row, which is never 0. */
  public long weight(RowValues row) {
    return weight(row.into(buffer));
  }

  public long weight(Row row) {
    hasher.hash(row);
    return hasher.weight();
  }

  public boolean same(int column, RowValues a, RowValues b) {
    return SameValue.test(type(column), a.get(column), b.get(column));
  }

  public boolean same(@Nullable RowValues a, @Nullable RowValues b) {
    return Objects.equals(a, b) || (a != null && b != null && differing(a, b).length == 0);
  }

  /** The columns outside the key in which two versions differ. */
  public int[] differing(RowValues a, RowValues b) {
    return IntStream.range(keys, size()).filter(i -> !same(i, a, b)).toArray();
  }

  /** Whether this column refers to a local row that the source does not have. */
  public boolean isLocalId(RowValues row, int column) {
    String text = row.get(column);
    return slots.get(column).lookup() != null && text != null && text.startsWith(LOCAL_ID);
  }

  /** A row's key, as {@code id=7}. */
  public String key(RowValues row) {
    return show(row, IntStream.range(0, keys));
  }

  /** These columns with their values, as {@code name="Ada", age=36}. */
  public String show(RowValues row, IntStream columns) {
    return columns.mapToObj(i -> name(i) + "=" + literal(i, row.get(i))).collect(joining(", "));
  }

  /** A value, in quotes if it is a text. */
  public String literal(int column, @Nullable String text) {
    if (text == null) {
      return "NULL";
    }
    if (text.startsWith(LOCAL_ID) && (column < keys || slots.get(column).lookup() != null)) {
      return "(local id " + text.substring(LOCAL_ID.length()) + ")";
    }
    return type(column).isText() ? "\"" + text + "\"" : text;
  }

  private static String text(RowValues row, int index) {
    return requireNonNull(row.get(index));
  }

  private static int number(RowValues row, int index) {
    return Integer.parseInt(text(row, index));
  }
}
