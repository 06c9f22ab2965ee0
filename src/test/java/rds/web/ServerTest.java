package rds.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rds.testing.SelfSigned;
import rds.testing.TestSite;

class ServerTest {
  @TempDir Path folder;

  @Test
  void aTakenPortIsExplained() throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      TestSite.Result result =
          new TestSite(folder).rds("serve", "--port", "" + taken.getLocalPort());
      assertThat(result.status()).isEqualTo(1);
      assertThat(result.err()).contains("Cannot listen", "--port");
    }
  }

  @Test
  void linksAndCookiesFollowTheSitesUrlBehindAProxy() {
    try (TestSite site = new TestSite(folder)) {
      site.ok("setting", "set", "url", "https://example.org/sync/");
      site.serve();
      assertThat(site.url("")).endsWith("/sync");
      assertThat(
              site.get("/admin/runs", "X-Forwarded-Host", "other.example")
                  .headers()
                  .firstValue("Location"))
          .contains("/sync/admin/sign-in");
      HttpResponse<String> page = site.get("/admin/sign-in");
      assertThat(page.body()).contains("<base href=\"/sync/admin/\">");
      assertThat(page.headers().firstValue("Set-Cookie").orElseThrow())
          .contains("Path=/sync", "Secure", "HttpOnly", "SameSite=Lax");
      site.ok("account", "add", "ada", "--admin");
      assertThat(site.ok("account", "invite", "ada"))
          .startsWith("https://example.org/sync/admin/welcome?code=");
    }
  }

  @Test
  void speaksTlsToASiteThatTrustsItsCertificate() throws Exception {
    try (TestSite source = new TestSite(folder.resolve("source"));
        TestSite copy = new TestSite(folder.resolve("copy"))) {
      SelfSigned files = SelfSigned.in(folder);
      String certificate = files.certificate().toString();
      String key = files.key().toString();
      assertThat(source.rds("setting", "set", "tls-certificate", certificate).err())
          .contains("cannot start like this", "both");
      assertThatThrownBy(source::serve).hasMessageContaining("both");
      source.ok("setting", "set", "tls-key", certificate);
      assertThatThrownBy(source::serve).hasMessageContaining("TLS needs");
      source.ok("setting", "set", "tls-key", key);
      source
          .serve()
          .response(
              "All",
              "<Task><SyncTable><SQL>SELECT 'a@x' AS Email</SQL></SyncTable></Task>",
              "anonymous");

      assertThat(source.url("")).startsWith("https:");
      copy.request("Pull", TestSite.members(source.url("/RDSResponder?task=All"), ""));
      assertThat(copy.rds("run", "Pull").status()).isEqualTo(1);
      copy.ok("remote", "add", source.url("/"), "--ca-file", certificate);
      assertThat(copy.ok("run", "Pull")).contains("1 inserted");
    }
  }
}
