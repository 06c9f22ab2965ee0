package rds.web;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.URI;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.catalina.connector.ClientAbortException;
import org.apache.hc.client5.http.ConnectTimeoutException;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.io.entity.InputStreamEntity;
import rds.Threads;
import rds.protocol.WaitHeader;
import rds.site.cluster.Cluster;

/**
 * Passes a responder's call on to the node that keeps this caller's snapshots, sent keys and push,
 * or that reads its database's log. * Another node would answer rightly too, but with all rows, or
 * by saying to start again.
 */
public final class NodeRelay implements AutoCloseable {
  /** Half of Tomcat's threads. */
  private static final int AT_ONCE = 100;

  /** Each takes a thread of its own. */
  private static final int WAITS = 2000;

  private static final Pattern CARRIED =
      Pattern.compile(
          "(?i)Authorization|WWW-Authenticate|Accept-Encoding|Content-(Type|Encoding)|Vary|Retry-After|RDS-.*");

  private final Peers peers;
  private final Admission admission = new Admission(AT_ONCE);
  private final Set<HttpUriRequestBase> waits = ConcurrentHashMap.newKeySet();

  NodeRelay(Peers peers) {
    this.peers = peers;
  }

  /** Whether this node is that one, or has just heard from it. */
  public boolean reaches(Cluster.Node node) {
    return peers.reached().stream().anyMatch(each -> each.id().equals(node.id()));
  }

  /** Tells the callers who wait to ask again, so that this node can stop. */
  void dismiss() {
    waits.forEach(HttpUriRequestBase::cancel);
  }

  @Override
  public void close() {
    peers.close();
  }

  /** False if the call is this node's to answer. All calls of the same work go to one node. */
  boolean passesOn(
      String work, String caller, HttpServletRequest request, HttpServletResponse response)
      throws RefusedCall, IOException {
    Optional<Cluster.Node> node =
        request.getHeader(Peers.HEADER) == null ? peers.other(work) : Optional.empty();
    if (node.isEmpty()) {
      return false;
    }
    HttpUriRequestBase call = call(node.get(), request);
    if (request.getHeader(WaitHeader.HEADER) != null) {
      if (waits.size() >= WAITS) {
        throw RefusedCall.busy();
      }
      await(call, request.startAsync(), response);
      return true;
    }
    if (!admission.enter(caller)) {
      throw RefusedCall.busy();
    }
    try {
      exchange(call, response);
      return true;
    } catch (ConnectException | ConnectTimeoutException nothingSentYet) {
      return false;
    } catch (IOException e) {
      if (response.isCommitted()) {
        // The container hangs up, so the caller sees that its stream was cut.
        throw new ClientAbortException(e);
      }

      throw new RefusedCall(503, "The node that had this call has gone. Ask again.");
    } finally {
      admission.leave(caller);
    }
  }

  /** A wait takes none of the container's threads. Its answer is a few bytes. */
  private void await(HttpUriRequestBase call, AsyncContext held, HttpServletResponse response) {
    held.setTimeout(0);
    waits.add(call);
    Runnable wait =
        () -> {
          try {
            exchange(call, response);
          } catch (IOException | IllegalStateException e) {
            response.setStatus(503);
            response.setHeader("Retry-After", "1");
          } finally {
            waits.remove(call);
            held.complete();
          }
        };
    Threads.named("rds-relay").newThread(wait).start();
  }

  private HttpUriRequestBase call(Cluster.Node node, HttpServletRequest request)
      throws IOException {
    String path = request.getRequestURI().substring(request.getContextPath().length());
    String query = request.getQueryString() == null ? "" : "?" + request.getQueryString();
    HttpUriRequestBase call =
        new HttpUriRequestBase(request.getMethod(), URI.create(node.url() + path + query));
    for (String name : Collections.list(request.getHeaderNames())) {
      if (CARRIED.matcher(name).matches()) {
        call.setHeader(name, request.getHeader(name));
      }
    }
    call.setHeader(Peers.HEADER, peers.self());
    if (request.getMethod().equals("POST")) {
      call.setEntity(
          new InputStreamEntity(request.getInputStream(), request.getContentLengthLong(), null));
    }
    return call;
  }

  private void exchange(HttpUriRequestBase call, HttpServletResponse response) throws IOException {
    ClassicHttpResponse answer = peers.http.executeOpen(null, call, null);
    try {
      response.setStatus(answer.getCode());
      for (Header header : answer.getHeaders()) {
        if (CARRIED.matcher(header.getName()).matches()) {
          response.setHeader(header.getName(), header.getValue());
        }
      }
      InputStream in =
          answer.getEntity() == null
              ? InputStream.nullInputStream()
              : answer.getEntity().getContent();
      OutputStream out = response.getOutputStream();
      byte[] buffer = new byte[1 << 16];
      for (int length; (length = in.read(buffer)) >= 0; ) {
        out.write(buffer, 0, length);
        if (in.available() == 0) {
          // Keep-alive bytes must reach the caller at once.
          out.flush();
        }
      }
    } catch (IOException | RuntimeException e) {
      // Closing would first read all the rest.
      call.cancel();
      throw e;
    }
    answer.close();
  }
}
