package rds.site.store;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.util.Optional;
import org.springframework.boot.ssl.pem.PemContent;
import rds.Failure;

/** A certificate chain and its private key, with which a site can start. */
public record TlsFiles(Path certificate, Path key) {
  public TlsFiles {
    try {
      PublicKey certified = PemContent.load(certificate).getCertificates().get(0).getPublicKey();
      if (!arePair(certified, requireNonNull(PemContent.load(key).getPrivateKey()))) {
        throw new GeneralSecurityException("The key is another certificate's.");
      }
    } catch (IOException | GeneralSecurityException | RuntimeException e) {
      throw Failure.wrong(
          "TLS needs a certificate in %s and its own key, with no password, in %s, both PEM and readable."
              .formatted(certificate, key));
    }
  }

  /** Empty if neither path is given. */
  static Optional<TlsFiles> of(String certificate, String key) {
    if (certificate.isEmpty() != key.isEmpty()) {
      throw Failure.wrong("Set both tls-certificate and tls-key, or neither.");
    }
    return key.isEmpty()
        ? Optional.empty()
        : Optional.of(new TlsFiles(Path.of(certificate), Path.of(key)));
  }

  private static boolean arePair(PublicKey certified, PrivateKey key)
      throws GeneralSecurityException {
    Signature signature =
        Signature.getInstance(
            switch (key.getAlgorithm()) {
              case "EC" -> "SHA256withECDSA";
              case "RSA", "RSASSA-PSS" -> "SHA256withRSA";
              default -> key.getAlgorithm();
            });
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(certified);
    return signature.verify(signed);
  }
}
