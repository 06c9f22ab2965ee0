package rds.writeback;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import rds.merge.base.RowValues;
import rds.merge.base.SameValue;
import rds.respond.BadCall;
import rds.value.BadValue;
import rds.value.Column;
import rds.value.Converter;
import rds.value.FieldType;
import rds.value.Row;
import rds.value.ValueType;

/**
 * Reads the rows of an {@code edit} request. After its receipt and action, each has new values, and
 * then for the same columns those that the caller last saw. Any of them may be absent.
 */
final class CallerEdits {
  private static final int FIRST = 2;

  /** As the caller describes them. */
  final List<Column> columns;

  /** The same, as the source sends them. */
  final List<Column> shown = new ArrayList<>();

  /** Where the source's key stands among them. */
  final int[] key;

  /**
   * @param sent the request's columns after the receipt
   */
  CallerEdits(List<Column> sent, WritableTable table) {
    int size = (sent.size() - 1) / 2;
    if (sent.size() % 2 == 0
        || !sent.get(0).name().equals(EditAction.COLUMN)
        || IntStream.rangeClosed(1, size)
            .anyMatch(
                i -> !sent.get(size + i).name().equals(EditAction.WAS + sent.get(i).name()))) {
      throw new BadCall(
          400,
          "After the receipt, send %s, the columns, and the same again with %s before their names."
              .formatted(EditAction.COLUMN, EditAction.WAS));
    }
    columns = sent.subList(1, 1 + size);
    for (Column column : columns) {
      Column own =
          table
              .source
              .dataset()
              .column(column.name())
              .filter(its -> !shown.contains(its))
              .orElse(null);
      if (own == null) {
        throw new BadCall(
            403, "This task has no column \"%s\", or it came twice.".formatted(column.name()));
      }
      shown.add(own);
    }
    key = table.key.keySet().stream().mapToInt(shown::indexOf).toArray();
    if (IntStream.of(key).anyMatch(i -> i < 0)) {
      throw new BadCall(400, "Send every column of the task's key.");
    }
  }

  Optional<EditAction> action(Row edit) {
    return EditAction.named(edit.text(1));
  }

  /** Where a row has a column's new value. */
  int value(int column) {
    return FIRST + column;
  }

  /** The columns outside the key for which the edit has a value. */
  IntStream filled(Row edit) {
    return IntStream.range(0, columns.size())
        .filter(i -> !edit.isAbsent(value(i)) && IntStream.of(key).noneMatch(k -> k == i));
  }

  /** The edit's key as the source spells it; empty if no row there could have it. */
  Optional<RowValues> key(Row edit) {
    @Nullable String[] texts = new String[key.length];
    for (int i = 0; i < key.length; i++) {
      String text = edit.text(value(key[i]));
      try {
        Converter converter = new Converter(type(key[i]), null, shown.get(key[i]).type());
        texts[i] = text == null ? null : converter.convert(text);
      } catch (BadValue e) {
        return Optional.empty();
      }
      if (texts[i] == null) {
        return Optional.empty();
      }
    }
    return Optional.of(RowValues.of(texts));
  }

  /**
   * Whether the source's row is as the caller last saw it, in each column that the edit rests on. A
   * column that already has its new value does no harm either.
   */
  boolean stillHolds(Row edit, RowValues current) {
    return IntStream.range(0, columns.size())
        .filter(i -> !edit.isAbsent(was(i)) || !edit.isAbsent(value(i)))
        .filter(i -> IntStream.of(key).noneMatch(k -> k == i))
        .allMatch(i -> holds(edit, was(i), i, current) || holds(edit, value(i), i, current));
  }

  /** Compares as the caller's column stores values, which may be more coarsely. */
  private boolean holds(Row edit, int index, int column, RowValues current) {
    if (edit.isAbsent(index)) {
      return false;
    }
    String given = edit.text(index);
    String own = current.get(column);
    if (given == null ? own == null : given.equals(own)) {
      return true;
    }
    ValueType type = type(column);
    return SameValue.test(
        type, stored(given, type, type), stored(own, shown.get(column).type(), type));
  }

  private static @Nullable String stored(@Nullable String text, ValueType from, ValueType type) {
    FieldType declared = type.kind() == ValueType.Kind.DATE ? FieldType.DATE_ONLY : null;
    try {
      return text == null ? null : new Converter(from, declared, type).convert(text);
    } catch (BadValue e) {
      return text;
    }
  }

  private ValueType type(int column) {
    return columns.get(column).type();
  }

  private int was(int column) {
    return FIRST + columns.size() + column;
  }
}
