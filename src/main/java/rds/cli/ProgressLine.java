package rds.cli;

import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import rds.Progress;
import rds.Words;

/** One line, rewritten in place, that shows a person how a long run is going. */
final class ProgressLine implements AutoCloseable {
  private static final String ERASE = "\r\u001b[K";

  private final Terminal terminal;
  private final Progress progress;
  private final long started = System.nanoTime();
  private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();
  private boolean shown;

  @SuppressWarnings("FutureReturnValueIgnored") // It ends with the clock.
  ProgressLine(Terminal terminal, Progress progress) {
    this.terminal = terminal;
    this.progress = progress;
    if (terminal.interactive()) {
      clock.scheduleAtFixedRate(this::show, 1000, 250, TimeUnit.MILLISECONDS);
    }
  }

  private synchronized void show() {
    if (!clock.isShutdown()) {
      long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - started);
      String line =
          progress.doing() + ": " + Words.count(progress.rows(), "row") + ", " + seconds + " s";
      terminal.err().append(ERASE).append(Terminal.printable(line)).flush();
      shown = true;
    }
  }

  @Override
  public synchronized void close() {
    clock.shutdownNow();
    if (shown) {
      terminal.err().append(ERASE).flush();
    }
  }
}
