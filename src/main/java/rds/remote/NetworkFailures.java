package rds.remote;

import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.apache.hc.client5.http.ConnectTimeoutException;
import org.springframework.core.NestedExceptionUtils;
import rds.Cure;
import rds.Failure;
import rds.Limit;

/** Explains why a server could not be reached, or its connection broke. */
final class NetworkFailures {
  private NetworkFailures() {}

  static Failure of(URI url, IOException e) {
    // The JDK throws the plain class for a wrong name, and a subclass for a distrusted chain.
    if (e instanceof SSLPeerUnverifiedException
        || (e.getCause() != null && e.getCause().getClass() == CertificateException.class)) {
      return Failure.failed(
          "The certificate of %s is for another host (%s). Use that name in the URL."
              .formatted(url, e.getMessage()),
          e);
    } else if (e.getCause() instanceof CertificateException) {
      return Failure.failed(
              "The certificate of %s is not trusted (%s)."
                  .formatted(url, NestedExceptionUtils.getMostSpecificCause(e).getMessage()),
              e)
          .curedBy(
              Cure.Action.TRUST_CA.of(
                  Urls.withoutQuery(url),
                  "For a private CA, run: rds remote add URL_PREFIX --ca-file FILE"));
    }
    String fault;
    if (e instanceof UnknownHostException) {
      fault = "its host name is not known. Check the URL.";
    } else if (e instanceof ConnectException) {
      fault = "nothing answers there. Check the URL, and that the server is running.";
    } else if (e instanceof ConnectTimeoutException) {
      fault = "connecting timed out at " + Limit.CONNECT_SECONDS.describe();
    } else if (e instanceof SocketTimeoutException) {
      fault = "it timed out, silent for " + Limit.STALL_SECONDS.describe();
    } else if (e instanceof SSLException && !(e.getCause() instanceof IOException)) {
      fault =
          "TLS failed (" + e.getMessage() + "). Check that the server speaks https on that port.";
    } else {
      fault = "the connection broke off (" + e.getMessage() + ").";
    }
    return Failure.passing("Cannot fetch " + url + ": " + fault, e);
  }
}
