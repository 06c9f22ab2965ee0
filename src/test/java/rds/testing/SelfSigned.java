package rds.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** PEM files for TLS at 127.0.0.1. The certificate is its own CA. */
public record SelfSigned(Path certificate, Path key) {
  public static SelfSigned in(Path folder) throws Exception {
    Path file = folder.resolve("keys.p12");
    List<String> keytool =
        new ArrayList<>(
            List.of(
                System.getProperty("java.home") + "/bin/keytool", "-keystore", file.toString()));
    keytool.addAll(
        List.of(
            "-genkeypair -storepass secret -alias a -keyalg RSA -dname CN=test -ext san=ip:127.0.0.1"
                .split(" ")));
    assertThat(new ProcessBuilder(keytool).start().waitFor()).isZero();
    var keys = KeyStore.getInstance(file.toFile(), "secret".toCharArray());
    return new SelfSigned(
        Files.writeString(
            folder.resolve("certificate.pem"),
            pem("CERTIFICATE", keys.getCertificate("a").getEncoded())),
        Files.writeString(
            folder.resolve("key.pem"),
            pem("PRIVATE KEY", keys.getKey("a", "secret".toCharArray()).getEncoded())));
  }

  public static String pem(String kind, byte[] der) {
    return "-----BEGIN %s-----\n%s\n-----END %s-----\n"
        .formatted(kind, Base64.getMimeEncoder().encodeToString(der), kind);
  }
}
