package rds.merge.base;

import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import rds.database.Dialect;
import rds.value.BadValue;
import rds.value.FieldType;
import rds.value.ValueType;

/**
 * Takes rows from one layout to the next as the database took the table's, so that a migration is
 * no edit. A column that is new counts as having been NULL.
 */
final class AlteredRows implements UnaryOperator<RowValues> {
  private final RowLayout earlier;
  private final RowLayout layout;
  private final boolean cutsSeconds;
  private final int[] positions;

  AlteredRows(RowLayout earlier, RowLayout layout, Dialect dialect) {
    this.earlier = earlier;
    this.layout = layout;
    cutsSeconds = dialect.cutsSeconds();
    positions =
        IntStream.range(0, layout.size()).map(i -> earlier.position(layout.name(i))).toArray();
  }

  @Override
  public RowValues apply(RowValues row) {
    return RowValues.of(
        layout.size(),
        i -> {
          String text = positions[i] < 0 ? null : row.get(positions[i]);
          return text == null ? null : altered(text, earlier.type(positions[i]), layout.type(i));
        });
  }

  private String altered(String text, ValueType from, ValueType to) {
    try {
      if (from.kind() == ValueType.Kind.FLOAT && to.kind() == ValueType.Kind.DOUBLE) {
        // The double has the float's bits, which are not those of its shortest text.
        return to.convert(Double.toString(Float.parseFloat(text)));
      }
      if (cutsSeconds && to.family() == FieldType.DATE && to.scale() >= 0) {
        return to.convert(text.replaceFirst("(\\.\\d{" + to.scale() + "})\\d+", "$1" + "0"));
      }
      return to.convert(text);
    } catch (BadValue | NumberFormatException e) {
      return text;
    }
  }
}
