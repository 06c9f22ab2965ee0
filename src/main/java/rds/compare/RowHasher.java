package rds.compare;

import static java.util.Objects.requireNonNull;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import rds.protocol.RowsRequest.Part;
import rds.protocol.RowsRequest.Recipe;
import rds.value.BadValue;
import rds.value.Column;
import rds.value.Converter;
import rds.value.Row;
import rds.value.ValueType;
import rds.value.ValueType.Kind;

/** Hashes a row's key, and the whole row, in the form that the requester's table stores. */
public final class RowHasher {
  private final Hasher64 hasher;
  private final long seed;
  private final int keys;
  private final ValueType[] types;
  private final int[] columns;
  private final @Nullable Converter[] converters;
  private final long[] constants;
  private final Row converted = new Row();
  private long key;
  private long weight;

  private RowHasher(Recipe recipe) {
    hasher = Hashing.xxh3_64(recipe.seed());
    seed = recipe.seed();
    keys = recipe.keys();
    types = recipe.parts().stream().map(Part::type).toArray(ValueType[]::new);
    columns = IntStream.range(0, types.length).toArray();
    converters = new Converter[types.length];
    constants = new long[types.length];
  }

  /** For the requester's own rows, which have a value for each part, or just for the key's. */
  public static RowHasher ofStored(Recipe recipe) {
    return new RowHasher(recipe);
  }

  /** For a source's rows, which are converted first, or microseconds would differ for ever. */
  public static RowHasher ofSource(Recipe recipe, List<Column> source) {
    RowHasher rows = new RowHasher(recipe);
    for (int i = 0; i < rows.types.length; i++) {
      Part part = recipe.parts().get(i);
      rows.columns[i] = part.column();
      if (part.column() < 0) {
        rows.constants[i] = rows.value(i, Row.of(part.constant()), 0);
      } else {
        rows.converters[i] =
            new Converter(source.get(part.column()).type(), part.declared(), part.type());
      }
    }
    return rows;
  }

  /** The last row's key, in 60 bits. */
  public long key() {
    return key;
  }

  /** The last row's hash, from 1 to 2^60. */
  public long weight() {
    return weight;
  }

  public void hash(Row row) {
    long state = fold(seed, row, 0, keys);
    key = state >>> 4;
    weight = (fold(state, row, keys, types.length) >>> 4) + 1;
  }

  public long keyOf(Row row) {
    return fold(seed, row, 0, keys) >>> 4;
  }

  private long fold(long start, Row row, int from, int to) {
    long state = start;
    for (int part = from; part < to; part++) {
      int column = columns[part];
      Converter converter = converters[part];
      long value =
          column < 0
              ? constants[part]
              : converter == null || converter.keeps(row, column)
                  ? value(part, row, column)
                  : converted(part, converter, row);
      state = Field61.mix(state + value);
    }
    return state;
  }

  private long converted(int part, Converter converter, Row row) {
    try {
      converted.clear();
      converter.convert(row, columns[part], converted);
      return value(part, converted, 0);
    } catch (BadValue e) {
      // It matches nothing that is stored, so the row is sent, and reported.
      return ~value(part, row, columns[part]);
    }
  }

  private long value(int part, Row row, int index) {
    if (!row.hasValue(index)) {
      return 1;
    }
    ValueType type = types[part];
    if (type.kind() == Kind.FLOAT || type.kind() == Kind.DOUBLE) {
      try {
        String text = requireNonNull(row.text(index));
        // Engines print one number in many ways. Adding zero makes -0 into 0, as SQL compares them.
        return hasher.hashLongToLong(
            Double.doubleToLongBits(
                (type.kind() == Kind.FLOAT ? Float.parseFloat(text) : Double.parseDouble(text))
                    + 0.0));
      } catch (NumberFormatException e) {
        // INF has one spelling, and is hashed as text.
      }
    }
    int from = row.from(index);
    return hasher.hashBytesToLong(
        row.bytes(), from, type.significantEnd(row.bytes(), from, row.to(index)) - from);
  }
}
