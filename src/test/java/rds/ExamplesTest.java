package rds;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.dynatrace.hash4j.hashing.Hashing;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.xmlunit.assertj3.XmlAssert;
import rds.testing.Engine;
import rds.testing.Link;
import rds.testing.TestSite;

/** Runs the examples that pair an office with a branch, and checks those of the protocol's page. */
class ExamplesTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "mailing-list; group_concat(id || name) FROM ccMembers; 1Ines Duarte,2Only Here,3Tom O'Brien",
        "organizations; group_concat(id || ':' || AuthorizativeID || ':' || phone) FROM organizations; 2:71:555-0171",
        "orders; total || ':' || (SELECT group_concat(id) FROM orders) FROM takings; 20.25:2"
      })
  void anExampleSyncsAndThenRests(String name, String query, String expected) throws IOException {
    Path example = Path.of("examples", name);
    try (TestSite office = new TestSite(folder.resolve("office"));
        TestSite branch = new TestSite(folder.resolve("branch"))) {
      String token = office.ok("account", "add", "branch");
      office.response(name, Files.readString(example.resolve("response.xml")), "branch");
      office.db().update(Files.readString(example.resolve("office.sql")));
      branch.okPiped(
          token,
          "remote",
          "add",
          office.serve().url("/RDSResponder"),
          "--token-file",
          "-",
          "--name",
          "office");
      branch.db().update(Files.readString(example.resolve("branch.sql")));

      String request = example.resolve("request.xml").toString();
      branch.ok("run", request);
      assertThat(branch.column("SELECT " + query)).containsExactly(expected);
      assertThat(branch.ok("run", request, "--json"))
          .doesNotContainPattern("\"(inserted|updated|deleted)\":[^0]");
    }
  }

  @Test
  void theProtocolsExamplesFitItsSchemaAndAreAnswered() throws IOException {
    Path schema = Path.of("task-schemas/stream.xsd");
    List<String> documents =
        Pattern.compile("(?s)```xml\n(.*?)```")
            .matcher(Files.readString(Path.of("docs/protocol.md")))
            .results()
            .map(block -> block.group(1))
            .toList();
    assertThat(documents)
        .isNotEmpty()
        .allSatisfy(xml -> XmlAssert.assertThat(xml).isValidAgainst(schema));

    try (Link link = new Link(Engine.SQLITE)) {
      URI url =
          URI.create(
              link.serve(
                  "People",
                  "<SyncTable><SQL>SELECT 7 AS id, 'Ada' AS Name</SQL><RowAlias>Row</RowAlias></SyncTable>"));
      List<String> answers =
          documents.stream()
              .filter(xml -> xml.startsWith("<Request"))
              .map(xml -> post(url, xml))
              .toList();
      assertThat(answers).allSatisfy(xml -> XmlAssert.assertThat(xml).isValidAgainst(schema));
      assertThat(answers.subList(0, 2)).allMatch(xml -> xml.contains("<Name>Ada</Name>"));

      // The hashes, worked out from the page alone.
      long state = 42;
      for (String value : List.of("7", "Ada")) {
        long hash = Hashing.xxh3_64(42).hashBytesToLong(value.getBytes(UTF_8));
        state = new SplittableRandom(state + hash - 0x9E3779B97F4A7C15L).nextLong();
      }
      assertThat(answers.get(2)).contains("sum=\"" + ((state >>> 4) + 1) + "\"");
    }
  }

  private static String post(URI url, String body) {
    HttpRequest request =
        HttpRequest.newBuilder(url).POST(HttpRequest.BodyPublishers.ofString(body)).build();
    return TestSite.HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join().body();
  }
}
