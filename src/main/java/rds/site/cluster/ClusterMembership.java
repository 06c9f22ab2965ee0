package rds.site.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.file.Files;
import java.util.Optional;
import java.util.Properties;
import rds.Failure;
import rds.database.Address;
import rds.site.store.Home;
import rds.site.store.Secrets;

/** The file by which a node finds its cluster's store. It counts only in a home with no store. */
public final class ClusterMembership {
  private static final String VERSION = "1";

  private ClusterMembership() {}

  static Address read(Home home, Secrets secrets) throws IOException {
    Properties file = new Properties();
    try (Reader in = Files.newBufferedReader(home.membership())) {
      file.load(in);
    }
    String url = file.getProperty("url");
    if (!VERSION.equals(file.getProperty("version")) || url == null) {
      throw Failure.wrong(
          home.membership()
              + " is damaged, or from a newer RDS. Write it anew with: rds cluster join");
    }
    String password = file.getProperty("password");
    try {
      return new Address(
          secrets.open(url),
          file.getProperty("user"),
          password == null ? null : secrets.open(password));
    } catch (Failure e) {
      throw wrongKey(home.key().toString());
    }
  }

  public static void write(Home home, Secrets secrets, Address address) throws IOException {
    Properties file = new Properties();
    file.put("version", VERSION);
    file.put("url", secrets.seal(address.url()));
    Optional.ofNullable(address.user()).ifPresent(user -> file.put("user", user));
    Optional.ofNullable(address.password())
        .ifPresent(word -> file.put("password", secrets.seal(word)));
    StringWriter text = new StringWriter();
    file.store(text, "Written by rds cluster. The URL and password are encrypted with secret.key.");
    home.replace(home.membership(), text.toString().getBytes(UTF_8));
  }

  static Failure wrongKey(String file) {
    return Failure.wrong(
        file + " is not this cluster's key. Copy secret.key from the home of another node.");
  }
}
