package rds.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.io.CloseMode;
import rds.Failure;
import rds.Threads;
import rds.remote.Transport;
import rds.site.Site;
import rds.site.store.Setting;
import rds.site.store.Store;

/** Posts to the site's webhook, and keeps the result of the last post. */
public final class WebhookSender {
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private final Site site;

  /** How a post went, in a sentence that has no more of the URL than its host. */
  public record Delivery(Instant sent, boolean accepted, String words) {}

  public WebhookSender(Site site) {
    this.site = site;
  }

  public Delivery test() {
    return post(Json.webhookTest());
  }

  public Delivery post(String json) {
    URI url =
        URI.create(
            site.settings()
                .text(Setting.WEBHOOK)
                .orElseThrow(() -> Failure.wrong("No webhook is set.")));
    Delivery delivery = post(url, json);
    site.store()
        .update(
            """
            INSERT INTO webhook_delivery VALUES (1, ?, ?, ?) ON CONFLICT (id) DO UPDATE
              SET sent = excluded.sent, accepted = excluded.accepted, words = excluded.words
            """,
            delivery.sent(),
            delivery.accepted(),
            delivery.words());
    return delivery;
  }

  /** Empty if nothing has been posted since the webhook was set. */
  public Optional<Delivery> last() {
    return site.store()
        .first(
            "SELECT * FROM webhook_delivery",
            (row, n) ->
                new Delivery(
                    Store.instant(row, "sent"),
                    row.getBoolean("accepted"),
                    row.getString("words")));
  }

  private Delivery post(URI url, String json) {
    HttpPost request = new HttpPost(url);
    request.setEntity(
        new ByteArrayEntity(json.getBytes(UTF_8), ContentType.create("application/json")));
    CloseableHttpClient http = Transport.trusting("");
    // On a thread of its own, since a socket's read has no deadline and cannot be interrupted.
    FutureTask<Integer> post =
        new FutureTask<>(() -> http.executeOpen(null, request, null).getCode());
    Threads.named("rds-webhook").newThread(post).start();
    try {
      int status = post.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
      return delivery(url, status / 100 == 2, "answered " + status);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return delivery(url, false, "had not answered when the site stopped");
    } catch (ExecutionException | TimeoutException e) {
      String why = requireNonNullElse(e.getCause(), e).getClass().getSimpleName();
      return delivery(url, false, "could not be reached (" + why + ")");
    } finally {
      http.close(CloseMode.IMMEDIATE);
    }
  }

  private static Delivery delivery(URI url, boolean accepted, String what) {
    return new Delivery(
        Instant.now(), accepted, "The webhook at %s %s.".formatted(url.getHost(), what));
  }
}
