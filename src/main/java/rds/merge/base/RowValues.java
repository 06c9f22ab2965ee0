package rds.merge.base;

import java.util.Arrays;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import rds.value.Row;

/** One version of a row, as texts that never change. */
public final class RowValues {
  private final @Nullable String[] texts;

  private RowValues(@Nullable String[] texts) {
    this.texts = texts;
  }

  public static RowValues of(@Nullable String... texts) {
    return new RowValues(texts.clone());
  }

  public static RowValues of(int size, IntFunction<@Nullable String> text) {
    @Nullable String[] texts = new String[size];
    for (int i = 0; i < size; i++) {
      texts[i] = text.apply(i);
    }
    return new RowValues(texts);
  }

  public int size() {
    return texts.length;
  }

  public @Nullable String get(int index) {
    return texts[index];
  }

  public RowValues first(int count) {
    return new RowValues(Arrays.copyOf(texts, count));
  }

  public RowValues with(int index, @Nullable String text) {
    return of(size(), i -> i == index ? text : texts[i]);
  }

  /** Makes the row hold these values, and gives it. */
  public Row into(Row row) {
    row.clear();
    for (String text : texts) {
      row.add(text);
    }
    return row;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RowValues that && Arrays.equals(texts, that.texts);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(texts);
  }
}
