package rds.spill;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Bytes for each of any amount of hashes, in any size of heap. It keeps their order. */
public final class BlobMap {
  private static final int LARGEST_SEGMENT = 1 << 26;

  /** An entry is its hash, its length and its bytes. */
  private static final int HEAD = Long.BYTES + Integer.BYTES;

  private final ScratchSpace scratch;
  private final List<ByteBuffer> segments = new ArrayList<>();

  /** Each entry's segment, from 1, in the high half, and its start there in the low. */
  private final LongMap places;

  public BlobMap(ScratchSpace scratch) {
    this.scratch = scratch;
    places = new LongMap(scratch);
    segments.add(scratch.buffer(1 << 8));
  }

  public void put(long hash, byte[] bytes) {
    ByteBuffer last = segments.get(segments.size() - 1);
    if (last.remaining() < HEAD + bytes.length) {
      int usual = LongMap.nextSize(Math.min(last.capacity(), LARGEST_SEGMENT / 2));
      last = scratch.buffer(Math.max(usual, HEAD + bytes.length));
      segments.add(last);
    }
    places.put(hash, place(segments.size() - 1, last.position()));
    last.putLong(hash).putInt(bytes.length).put(bytes);
  }

  public boolean has(long hash) {
    return places.get(hash) != 0;
  }

  public byte @Nullable [] get(long hash) {
    long place = places.get(hash);
    if (place == 0) {
      return null;
    }
    ByteBuffer segment = segments.get((int) (place >> 32) - 1);
    byte[] bytes = new byte[segment.getInt((int) place + Long.BYTES)];
    segment.get((int) place + HEAD, bytes);
    return bytes;
  }

  public int size() {
    return places.size();
  }

  /** Hands over the hashes, in the order in which they were last put. */
  public void forEach(LongConsumer consumer) {
    for (int i = 0; i < segments.size(); i++) {
      ByteBuffer segment = segments.get(i);
      for (int at = 0; at < segment.position(); at += HEAD + segment.getInt(at + Long.BYTES)) {
        long hash = segment.getLong(at);
        if (places.get(hash) == place(i, at)) {
          consumer.accept(hash);
        }
      }
    }
  }

  private static long place(int segment, int start) {
    return (long) (segment + 1) << 32 | start;
  }
}
