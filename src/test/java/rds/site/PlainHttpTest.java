package rds.site;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rds.testing.TestSite;

/** Storing a remote connects to nothing. */
class PlainHttpTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "http://hq.invalid/, 2",
    "HTTP://hq.invalid:8080/RDSResponder, 2",
    "http://127.0.0.1.hq.invalid/, 2",
    "http://localhost.invalid/, 2",
    "https://hq.invalid/, 0",
    "http://localhost:8080/, 0",
    "http://127.0.0.2/, 0",
    "http://[::1]:8080/, 0"
  })
  void aSecretNeedsEncryptionBeyondLoopback(String prefix, int status) {
    TestSite site = new TestSite(folder);
    TestSite.Result added = site.piped("token", "remote", "add", prefix, "--token-file", "-");
    assertThat(added.status()).isEqualTo(status);
    assertThat(added.err().contains("--plain-http")).isEqualTo(status != 0);
    assertThat(site.ok("remote", "list").contains("token")).isEqualTo(status == 0);
  }

  @Test
  void consentIsForOneSecret() {
    TestSite site = new TestSite(folder);
    String prefix = "http://hq.invalid/";
    site.ok("remote", "add", prefix, "--name", "hq");
    site.okPiped("first", "remote", "add", prefix, "--token-file", "-", "--plain-http");
    site.ok("remote", "add", prefix, "--name", "office");
    assertThat(site.ok("remote", "list")).contains("office", "token");
    assertThat(site.piped("second", "remote", "add", prefix, "--token-file", "-").status())
        .isEqualTo(2);
  }
}
