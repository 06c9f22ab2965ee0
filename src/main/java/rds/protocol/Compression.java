package rds.protocol;

import static java.util.Objects.requireNonNullElse;

import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/** The content encodings that a responder offers, best first, each at its quickest useful level. */
public enum Compression {
  ZSTD,
  GZIP,
  IDENTITY;

  /** The best that an {@code Accept-Encoding} header allows. */
  public static Compression choose(@Nullable String accepted) {
    List<String> offers =
        List.of(
            requireNonNullElse(accepted, "")
                .toLowerCase(Locale.ROOT)
                .replace(" ", "")
                .split(",", -1));
    return Stream.of(ZSTD, GZIP)
        .filter(
            c ->
                offers.stream()
                    .anyMatch(offer -> offer.matches(c.token() + "(;q=(1.*|0\\.0*[1-9].*))?")))
        .findFirst()
        .orElse(IDENTITY);
  }

  public String token() {
    return name().toLowerCase(Locale.ROOT);
  }

  public OutputStream wrap(OutputStream out) throws IOException {
    return switch (this) {
      case ZSTD -> new ZstdOutputStreamNoFinalizer(out, 1);
      case GZIP ->
          new GZIPOutputStream(out, 1 << 16, true) {
            {
              def.setLevel(Deflater.BEST_SPEED);
            }
          };
      case IDENTITY -> out;
    };
  }
}
