package rds.report;

import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.util.function.SingletonSupplier;
import rds.Failure;
import rds.site.Site;
import rds.site.store.Setting;
import rds.site.store.Store;

/** Posts to the site's webhook, and keeps the result of the last post. */
public final class WebhookSender {
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private final Site site;
  private final Supplier<HttpClient> http =
      SingletonSupplier.of(
          () ->
              HttpClient.newBuilder()
                  .version(HttpClient.Version.HTTP_1_1)
                  .connectTimeout(PATIENCE)
                  .build());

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
    HttpRequest request =
        HttpRequest.newBuilder(url)
            .timeout(PATIENCE)
            .header("Content-Type", "application/json")
            .POST(BodyPublishers.ofString(json))
            .build();
    try {
      HttpResponse<InputStream> response = http.get().send(request, BodyHandlers.ofInputStream());
      response.body().close();
      return delivery(url, response.statusCode() / 100 == 2, "answered " + response.statusCode());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return delivery(url, false, "had not answered when the site stopped");
    } catch (IOException e) {
      return delivery(url, false, "could not be reached (" + e.getClass().getSimpleName() + ")");
    }
  }

  private static Delivery delivery(URI url, boolean accepted, String what) {
    return new Delivery(
        Instant.now(), accepted, "The webhook at %s %s.".formatted(url.getHost(), what));
  }
}
