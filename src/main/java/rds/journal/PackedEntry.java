package rds.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.Hashing;
import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.regex.Pattern;

/**
 * A small entry as one zstd frame. Most of its index is the same from run to run. That part, the
 * layout, is stored once, and is the dictionary with which the frame is compressed.
 */
public final class PackedEntry {
  private static final int LEVEL = 6;
  private static final Pattern VARYING =
      Pattern.compile("(?<= (?:time|mark|merge|position|length|rows)=\")[^\"]*");

  private final long run;
  private final byte[] layout;
  private final byte[] contents;

  /** Both parts are compressed, as they are stored. */
  public PackedEntry(long run, byte[] layout, byte[] contents) {
    this.run = run;
    this.layout = layout;
    this.contents = contents;
  }

  /** Packs an index, and blocks that lie end to end. */
  public static PackedEntry of(long run, byte[] index, Collection<byte[]> blocks) {
    ByteBuffer whole =
        ByteBuffer.allocate(
            Integer.BYTES + index.length + blocks.stream().mapToInt(block -> block.length).sum());
    whole.putInt(index.length).put(index);
    blocks.forEach(whole::put);
    byte[] layout = VARYING.matcher(new String(index, UTF_8)).replaceAll("").getBytes(UTF_8);
    try (ZstdCompressCtx zstd = new ZstdCompressCtx().setLevel(LEVEL).setChecksum(true)) {
      return new PackedEntry(
          run, zstd.compress(layout), zstd.loadDict(layout).compress(whole.array()));
    }
  }

  public byte[] layout() {
    return layout;
  }

  public long layoutId() {
    return Hashing.xxh3_64().hashBytesToLong(layout);
  }

  public byte[] contents() {
    return contents;
  }

  public byte[] index() {
    ByteBuffer whole = unpacked();
    byte[] index = new byte[whole.getInt()];
    whole.get(index);
    return index;
  }

  public ByteBuffer block(long position, int length) {
    ByteBuffer whole = unpacked();
    byte[] block = new byte[length];
    whole.get(Math.toIntExact(Integer.BYTES + whole.getInt() + position), block);
    return ByteBuffer.wrap(block);
  }

  private ByteBuffer unpacked() {
    try (ZstdDecompressCtx zstd = new ZstdDecompressCtx().loadDict(Zstd.decompress(layout))) {
      return ByteBuffer.wrap(
          zstd.decompress(contents, Math.toIntExact(Zstd.getFrameContentSize(contents))));
    } catch (ZstdException | ArithmeticException e) {
      throw JournalEntry.damaged(run, "it fails its checksum");
    }
  }
}
