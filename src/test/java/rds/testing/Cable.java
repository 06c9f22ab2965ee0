package rds.testing;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** A TCP relay to a port on loopback, which can fail after a chosen number of bytes. */
public final class Cable implements AutoCloseable {
  /** How it fails. */
  public enum Break {
    CLOSE,
    RESET,
    STALL
  }

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final int target;
  public final AtomicInteger open = new AtomicInteger();
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private long carried;
  private long breakAt = Long.MAX_VALUE;
  private long interval;
  private Break how = Break.CLOSE;

  public Cable(int target) throws IOException {
    this.target = target;
    threads.execute(this::accept);
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** Bytes in both directions, since the last call. It also mends the cable. */
  public synchronized long reset() {
    long bytes = carried;
    carried = 0;
    interval = 0;
    breakAt = Long.MAX_VALUE;
    return bytes;
  }

  public synchronized void breakAt(long bytes, Break how) {
    this.breakAt = bytes;
    this.how = how;
  }

  /** Breaks again and again, each time after this many more bytes. */
  public synchronized void breakEvery(long bytes, Break how) {
    breakAt(carried + bytes, how);
    interval = bytes;
  }

  /** How many of these bytes get through. */
  private synchronized int pass(int count) {
    int passed = (int) Math.min(count, breakAt - carried);
    carried += passed;
    breakAt = passed == count ? breakAt : interval > 0 ? carried + interval : Long.MAX_VALUE;
    return passed;
  }

  private void accept() {
    try {
      while (true) {
        Socket near = listener.accept();
        threads.execute(() -> connect(near));
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  private void connect(Socket near) {
    open.incrementAndGet();
    sockets.add(near);
    try (near;
        Socket far = new Socket(InetAddress.getLoopbackAddress(), target)) {
      CompletableFuture.anyOf(
              CompletableFuture.runAsync(() -> carry(near, far), threads),
              CompletableFuture.runAsync(() -> carry(far, near), threads))
          .join();
    } catch (IOException down) {
      // The caller sees its connection close.
    } finally {
      open.decrementAndGet();
      sockets.remove(near);
    }
  }

  private void carry(Socket from, Socket to) {
    byte[] buffer = new byte[1 << 14];
    try {
      to.setTcpNoDelay(true);
      InputStream in = from.getInputStream();
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        int passed = pass(count);
        to.getOutputStream().write(buffer, 0, passed);
        if (passed < count) {
          if (how == Break.STALL) {
            in.transferTo(OutputStream.nullOutputStream());
          }
          to.setSoLinger(how == Break.RESET, 0);
          return;
        }
      }
    } catch (IOException gone) {
      // Either end has hung up.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
    threads.shutdownNow();
  }
}
