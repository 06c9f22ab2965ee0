package rds.engine.mysql;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.network.ServerException;
import java.io.IOException;
import java.net.Socket;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import rds.Threads;
import rds.capture.log.DatabaseLog;
import rds.capture.log.KeyLogs;
import rds.capture.log.LogStream;
import rds.database.Session;

/** Reads the binary log as a replica does. The server keeps no note of such a reader. */
final class BinlogStream extends BinaryLogClient.AbstractLifecycleListener implements LogStream {
  private static final List<Integer> DENIED = List.of(1045, 1227);

  private final Session session;
  private final Socket socket = new Socket();
  private final BinlogEvents events;

  /** The server checks the login's rights only before it sends the first event. */
  private final CompletableFuture<@Nullable Throwable> begun = new CompletableFuture<>();

  private final CompletableFuture<Throwable> ended = new CompletableFuture<>();

  private volatile boolean loggedIn;

  private BinlogStream(Session session, BinlogEvents events) {
    this.session = session;
    this.events = events;
  }

  static BinlogStream open(Session session, BinlogPlace start, KeyLogs sink) throws SQLException {
    sink.reached(start.number());
    BinlogStream stream = new BinlogStream(session, new BinlogEvents(start, sink));
    BinaryLogClient client = BinlogConnection.client(session, start, stream.socket);
    client.setEventDeserializer(BinlogEvents.deserializer());
    client.registerLifecycleListener(stream);
    client.registerEventListener(stream::take);
    Threads.named("rds-binlog").newThread(() -> stream.run(client)).start();
    Throwable fault = stream.begun.join();
    if (fault instanceof ServerException refusal
        && DENIED.contains(refusal.getErrorCode())
        && stream.loggedIn) {
      throw DatabaseLog.lacking(List.of(BinlogConnection.grant(session)));
    } else if (fault != null) {
      throw new SQLException(fault.getMessage());
    }
    return stream;
  }

  private void run(BinaryLogClient client) {
    try {
      client.connect();
      end(new IOException("The server has ended the connection."));
    } catch (IOException | RuntimeException | Error e) {
      end(e);
    }
  }

  /** The library would only log a listener's exception, and go on. */
  private void take(Event event) {
    begun.complete(null);
    try {
      if (!ended.isDone()) {
        events.take(event);
      }
    } catch (RuntimeException e) {
      end(e);
    }
  }

  @Override
  public void onConnect(BinaryLogClient client) {
    loggedIn = true;
  }

  @Override
  public void onCommunicationFailure(BinaryLogClient client, Exception e) {
    end(e);
  }

  @Override
  public void onEventDeserializationFailure(BinaryLogClient client, Exception e) {
    end(e);
  }

  private void end(Throwable why) {
    begun.complete(why);
    ended.complete(why);
    try {
      socket.close();
    } catch (IOException e) {
      // It is closed all the same.
    }
  }

  @Override
  public void read() throws SQLException {
    throw new SQLException(ended.join().getMessage());
  }

  /** The server purges no file that a reader has yet to finish. */
  @Override
  public long retained() {
    BinlogPlace read = events.place();
    return session
            .query("SHOW BINARY LOGS", (r, n) -> new BinlogPlace(r.getString(1), r.getLong(2)))
            .stream()
            .filter(end -> end.number() >= read.number())
            .mapToLong(BinlogPlace::offset)
            .sum()
        - read.offset();
  }

  @Override
  public void close() {
    end(new IOException("The reader was stopped."));
  }
}
