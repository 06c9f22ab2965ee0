package rds.upgrade;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rds.site.access.Account;
import rds.site.store.Secrets;
import rds.site.store.Store;
import rds.testing.StoreKind;
import rds.testing.TestSite;
import rds.testing.Visitor;

/** A cluster stores admins' sessions as serialized objects, whose classes may have moved. */
class SessionUpgradeTest {
  private static final String SIGNED_IN = " WHERE attribute_name = 'SPRING_SECURITY_CONTEXT'";

  @Test
  void aSessionOfTheFirstReleaseIsSignedOut(@TempDir Path folder) {
    try (TestSite site = StoreKind.POSTGRES.site(folder).serve()) {
      Visitor admin = Visitor.admin(site, "ada");
      admin.page("accounts");

      Store store = site.site().store();
      Secrets secrets = new Secrets(site.home.key());
      byte[] sealed =
          store
              .first(
                  "SELECT attribute_bytes FROM spring_session_attributes" + SIGNED_IN,
                  (row, n) -> row.getBytes(1))
              .orElseThrow();
      String now = new String(secrets.open(sealed), ISO_8859_1);
      String then =
          now.replace(serialized(Account.class.getName()), serialized("rds.site.Account"));
      assertThat(then).isNotEqualTo(now);
      store.update(
          "UPDATE spring_session_attributes SET attribute_bytes = ?" + SIGNED_IN,
          secrets.seal(then.getBytes(ISO_8859_1)));

      assertThat(admin.get("accounts").headers().firstValue("Location").orElseThrow())
          .endsWith("/admin/sign-in");
      assertThat(admin.submit("sign-in", "username", "ada", "password", Visitor.PASSWORD))
          .contains("<h1>Accounts");
    }
  }

  /** A serialized class name follows its length. */
  private static String serialized(String name) {
    return (char) name.length() + name;
  }
}
