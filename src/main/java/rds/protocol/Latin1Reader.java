package rds.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;

/**
 * Reads Latin-1 as browsers do: as Windows-1252, which has the euro sign and curly quotes where
 * Latin-1 has control characters. Java's own Windows-1252 refuses five bytes that Latin-1 allows.
 */
final class Latin1Reader extends InputStreamReader {
  private static final char[] CHARACTERS = new char[256];

  static {
    Charset windows = Charset.forName("windows-1252");
    for (int i = 0; i < CHARACTERS.length; i++) {
      char meant = new String(new byte[] {(byte) i}, windows).charAt(0);
      CHARACTERS[i] = meant == '\ufffd' ? (char) i : meant;
    }
  }

  Latin1Reader(InputStream in) {
    super(in, ISO_8859_1);
  }

  @Override
  public int read(char[] into, int offset, int length) throws IOException {
    int count = super.read(into, offset, length);
    for (int i = offset; i < offset + count; i++) {
      into[i] = CHARACTERS[into[i]];
    }
    return count;
  }
}
