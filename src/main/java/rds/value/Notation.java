package rds.value;

import java.util.List;
import org.jspecify.annotations.Nullable;
import rds.Failure;

/** A field's {@code Format} and {@code NullIf}: how its source writes values. Not thread-safe. */
public final class Notation {
  private final @Nullable FormatReader reader;
  private final List<String> nulls;

  private Notation(@Nullable FormatReader reader, List<String> nulls) {
    this.reader = reader;
    this.nulls = nulls;
  }

  /** Null if the field has neither. */
  public static @Nullable Notation of(@Nullable Format format, List<String> nulls) {
    try {
      return format == null && nulls.isEmpty()
          ? null
          : new Notation(format == null ? null : format.reader(), nulls);
    } catch (BadValue e) {
      throw Failure.wrong("The <Format> " + e.getMessage() + ".");
    }
  }

  /** The value in its standard text form; null for NULL. */
  @Nullable String read(String written) throws BadValue {
    String text = Texts.trim(written);
    if (nulls.contains(text) || (reader != null && text.isEmpty())) {
      return null;
    }
    return reader == null ? written : reader.read(text);
  }
}
