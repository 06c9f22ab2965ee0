package rds.spill;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Temporary spools and buffers that may outgrow the heap. Closing it frees them all. */
public final class ScratchSpace implements AutoCloseable {
  private static final int ON_HEAP = 1 << 22;

  private final Path folder;
  private final List<FileChannel> files = new ArrayList<>();
  private final List<Spool> spools = new ArrayList<>();

  public ScratchSpace(Path folder) {
    this.folder = folder;
  }

  /** Another in the same folder, which must be closed separately. */
  public ScratchSpace another() {
    return new ScratchSpace(folder);
  }

  public synchronized Spool spool() {
    Spool spool = new Spool(folder);
    spools.add(spool);
    return spool;
  }

  /** So many zeros, to be used until this is closed. A large buffer is a mapped file. */
  public synchronized ByteBuffer buffer(int bytes) {
    if (bytes <= ON_HEAP) {
      return ByteBuffer.allocate(bytes).order(ByteOrder.nativeOrder());
    }
    try {
      FileChannel file = SpoolFile.open(folder);
      files.add(file);
      // A full disk must show here: under a mapping, it would be no IOException.
      ByteBuffer zeros = ByteBuffer.allocate(1 << 16);
      while (file.position() < bytes) {
        file.write(zeros.clear());
      }
      return file.map(FileChannel.MapMode.READ_WRITE, 0, bytes).order(ByteOrder.nativeOrder());
    } catch (IOException e) {
      throw SpoolFile.unwritable(folder, e);
    }
  }

  @Override
  public synchronized void close() {
    spools.forEach(Spool::close);
    for (FileChannel each : files) {
      try (FileChannel file = each) {
        // A mapping holds its disk space until it is collected, which may be days away.
        file.truncate(0);
      } catch (IOException e) {
        // Windows refuses while the file is mapped, and deletes it once it is not.
      }
    }
  }
}
