package rds.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.xmlunit.assertj3.XmlAssert;
import rds.testing.Engine;
import rds.testing.TestSite;
import rds.testing.Web;
import tools.jackson.databind.json.JsonMapper;

/** A site of the first release is played from a recording, in each of its two parts. */
class ProtocolUpgradeTest {
  private record Exchange(
      String method,
      String target,
      Map<String, String> headers,
      String body,
      int status,
      Map<String, String> answerHeaders,
      String answer) {}

  @TempDir Path folder;

  @Test
  void anOldRequesterGetsTheAnswersThatItKnows() throws Exception {
    try (TestSite office = Released.office(folder, Engine.SQLITE).serve()) {
      String[] token = TestSite.bearer(office.ok("account", "rotate", "branch"));
      for (String name : List.of("load", "compare", "write-back", "push")) {
        for (Exchange old : recorded(name)) {
          HttpRequest.Builder request =
              HttpRequest.newBuilder(URI.create(office.url(old.target())))
                  .method(old.method(), BodyPublishers.ofString(old.body()))
                  .headers(token);
          old.headers().forEach(request::header);
          HttpResponse<String> now = TestSite.HTTP.send(request.build(), BodyHandlers.ofString());
          assertThat(now.statusCode()).as(now.body()).isEqualTo(old.status());
          assertSaysTheSame(old.answer(), now.body());
        }
      }
      assertThat(office.database().rows("SELECT name FROM people ORDER BY id"))
          .containsExactly("Ada", "Ben", "Cy", "Dee");
      assertThat(office.database().rows("SELECT * FROM takings")).containsExactly("anvil|360");
    }
  }

  @Test
  void anOldResponderGetsTheRequestsThatItKnows() {
    try (Web office = new Web(Released.listening(() -> HttpServer.create(Released.OFFICE, 0)));
        TestSite branch = Released.branch(folder, Engine.SQLITE, "token")) {
      play(office, "changes", branch, "branch-stock");
      assertThat(branch.database().rows("SELECT * FROM stock ORDER BY sku"))
          .containsExactly("anvil|10", "bolt|20", "drill|4", "file|6");
      play(office, "load", branch, "branch-prices");
      assertThat(branch.database().rows("SELECT note FROM prices"))
          .hasSize(36)
          .contains("Grüße <&>");
    }
  }

  private static void play(Web office, String recording, TestSite branch, String task) {
    List<Exchange> old = recorded(recording);
    Iterator<Exchange> answers = old.iterator();
    office.seen.clear();
    office.on(
        "/RDSResponder",
        call -> {
          Exchange next = answers.next();
          next.answerHeaders().forEach(call.getResponseHeaders()::add);
          Web.reply(next.status(), next.answer()).handle(call);
        });
    branch.ok("run", Released.task(task));
    assertThat(office.seen).hasSameSizeAs(old);
    for (int i = 0; i < old.size(); i++) {
      assertThat(office.seen.get(i).method()).isEqualTo(old.get(i).method());
      assertSaysTheSame(old.get(i).body(), office.seen.get(i).body());
    }
  }

  /** The same elements and text. The release ignores attributes that it does not know. */
  private static void assertSaysTheSame(String old, String now) {
    if (old.isEmpty()) {
      assertThat(now).isEmpty();
      return;
    }
    XmlAssert.assertThat(now)
        .and(old)
        .ignoreWhitespace()
        .withAttributeFilter(attribute -> old.contains(" " + attribute.getName() + "="))
        .areIdentical();
  }

  private static List<Exchange> recorded(String name) {
    String json = Released.text("exchanges/" + name + ".json");
    return List.of(JsonMapper.shared().readValue(json, Exchange[].class));
  }
}
