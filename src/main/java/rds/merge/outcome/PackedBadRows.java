package rds.merge.outcome;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.Zstd;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * A step's bad rows beyond its examples, compressed in blocks. They are much alike, so about a
 * million fit in the size limit.
 */
public record PackedBadRows(List<byte[]> blocks) {
  public static final PackedBadRows NONE = new PackedBadRows(List.of());

  private static final int BLOCK_CHARACTERS = 1 << 18;
  private static final int MOST_BYTES = 8 << 20;
  private static final String END = "\0";

  public static List<RowNote> unpack(byte[] block) {
    String[] texts = new String(Zstd.decompress(block), UTF_8).split(END, -1);
    List<RowNote> rows = new ArrayList<>();
    for (int i = 0; i + 1 < texts.length; i += 2) {
      rows.add(new RowNote(RowNote.Kind.BAD, texts[i], texts[i + 1]));
    }
    return rows;
  }

  /** Takes rows until the size limit is reached. */
  static final class Packer {
    private final List<byte[]> blocks = new ArrayList<>();
    private final StringBuilder open = new StringBuilder();
    private int bytes;

    void add(Supplier<RowNote> row) {
      if (bytes < MOST_BYTES) {
        RowNote note = row.get();
        open.append(note.key().replace(END, "\uFFFD")).append(END);
        open.append(note.detail().replace(END, "\uFFFD")).append(END);
        if (open.length() >= BLOCK_CHARACTERS) {
          closeBlock();
        }
      }
    }

    PackedBadRows packed() {
      closeBlock();
      return new PackedBadRows(List.copyOf(blocks));
    }

    private void closeBlock() {
      if (!open.isEmpty()) {
        byte[] block = Zstd.compress(open.toString().getBytes(UTF_8));
        blocks.add(block);
        bytes += block.length;
        open.setLength(0);
      }
    }
  }
}
