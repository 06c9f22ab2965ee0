package rds.task;

import java.util.List;
import org.jspecify.annotations.Nullable;
import rds.task.xml.Place;
import rds.value.FieldType;
import rds.value.Format;

/**
 * Ties a column to a node of the stream.
 *
 * @param alias the node's name or path; the column's name unless the task says otherwise
 * @param value what an absent node stands for
 * @param nullIf texts that mean NULL
 * @param mask what the source sends in place of the column's values
 */
public record Field(
    String name,
    String alias,
    @Nullable FieldType type,
    @Nullable Value value,
    @Nullable Format format,
    List<String> nullIf,
    @Nullable Lookup lookup,
    @Nullable Mask mask,
    Place place) {
  /** The alias of a field that always takes its {@code Value}. */
  public static final String NO_ALIAS = "";

  public Field(
      String name,
      String alias,
      @Nullable FieldType type,
      @Nullable Value value,
      @Nullable Format format,
      List<String> nullIf,
      Place place) {
    this(name, alias, type, value, format, nullIf, null, null, place);
  }

  /** A field that says nothing but its name. */
  public static Field named(String name, Place place) {
    return named(name, name, place);
  }

  public static Field named(String name, String alias, Place place) {
    return new Field(name, alias, null, null, null, List.of(), place);
  }

  /** Whether it asks for no change to the values that come. */
  public boolean isPlain() {
    return type == null && value == null && format == null && nullIf.isEmpty() && lookup == null;
  }

  public Field with(@Nullable Mask other) {
    return new Field(name, alias, type, value, format, nullIf, lookup, other, place);
  }

  /** Masks the source's column that this field reads. An empty alias leaves the others sent. */
  Field asMask(String sentAs) {
    return new Field(alias, sentAs, null, null, null, List.of(), null, mask, place);
  }
}
