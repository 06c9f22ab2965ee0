package rds.value;

/** Turns trimmed text in one format into the value's text form. Not thread-safe. */
public interface FormatReader {
  String read(String text) throws BadValue;
}
