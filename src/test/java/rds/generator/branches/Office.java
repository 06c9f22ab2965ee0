package rds.generator.branches;

import com.sun.net.httpserver.HttpExchange;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import rds.push.PushReceiver;
import rds.request.TransactionHistory;
import rds.respond.Call;
import rds.respond.Reply;
import rds.respond.Responder;
import rds.task.ResponseTask;
import rds.testing.Web;
import rds.writeback.WriteBackBatch;

/** Serves a case's task over HTTP, and loses requests and replies as it is told. */
final class Office implements AutoCloseable {
  /** What becomes of a request. */
  enum Fate {
    ANSWERED,
    REPLY_LOST,
    /** It arrives only once the caller has given up. */
    LATE
  }

  private final Responder responder;
  private final PushReceiver receiver;
  private volatile Runnable late = () -> {};

  /** Is given what the request wants to write, or an empty text. */
  volatile Function<String, Fate> network = write -> Fate.ANSWERED;

  Office(SiteDatabase site, Path scratch) {
    responder = new Responder(name -> site.database, name -> Optional.empty(), scratch);
    receiver =
        new PushReceiver(
            name -> site.database,
            name -> Optional.empty(),
            responder,
            TransactionHistory.NONE,
            scratch);
  }

  /** Gives the URL for this account. */
  String serve(Web web, ResponseTask task, String account) {
    return web.on("/" + account, exchange -> answer(exchange, task, account));
  }

  synchronized void deliverLate() {
    late.run();
    late = () -> {};
  }

  @Override
  public void close() {
    receiver.close();
    responder.close();
  }

  /** One at a time, so that a case can wait for the end of a request whose caller has gone. */
  private synchronized void answer(HttpExchange exchange, ResponseTask task, String account)
      throws IOException {
    byte[] body = exchange.getRequestBody().readAllBytes();
    Call call =
        new Call(
            "t",
            task,
            account,
            Map.of(),
            exchange.getRequestHeaders()::getFirst,
            exchange.getRequestMethod().equals("POST") ? new ByteArrayInputStream(body) : null);
    Reply nowhere = (status, headers) -> OutputStream.nullOutputStream();
    Fate fate =
        network.apply(Optional.ofNullable(call.headers().apply(WriteBackBatch.HEADER)).orElse(""));
    switch (fate) {
      case ANSWERED ->
          answer(
              call,
              (status, headers) -> {
                headers.forEach(exchange.getResponseHeaders()::add);
                exchange.sendResponseHeaders(status, 0);
                return exchange.getResponseBody();
              });
      case REPLY_LOST -> answer(call, nowhere);
      case LATE -> late = () -> answer(call, nowhere);
    }
    if (fate != Fate.ANSWERED) {
      exchange.sendResponseHeaders(500, -1);
    }
  }

  private void answer(Call call, Reply reply) {
    if (PushReceiver.takes(call)) {
      receiver.answer(call, reply);
    } else {
      responder.answer(call, reply);
    }
  }
}
