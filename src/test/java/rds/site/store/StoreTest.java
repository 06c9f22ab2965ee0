package rds.site.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import rds.Failure;
import rds.Threads;
import rds.site.Site;
import rds.testing.StoreKind;
import rds.testing.TestSite;

class StoreTest {
  private static final String READ = "SELECT pruned FROM journal_retention";
  private static final String WRITE = "UPDATE journal_retention SET pruned = ?";

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void aTransactionKeepsOthersOutFromItsFirstRead(StoreKind kind) {
    try (TestSite site = kind.site(folder);
        Site other = Site.open(site.home, Site.Use.COMMAND)) {
      Stream.of(site.site(), site.site(), other, other)
          .map(each -> Threads.start("count", () -> countUp(each.store(), 25)))
          .toList()
          .forEach(Threads::join);
      assertThat(other.store().number(READ)).isEqualTo(100);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aFailureRollsBackInnerTransactionsToo(StoreKind kind) {
    try (TestSite site = kind.site(folder)) {
      Store store = site.site().store();
      Runnable failing =
          () -> {
            countUp(store, 1);
            store.update("DELETE FROM missing");
          };
      assertThatThrownBy(() -> store.atomically(failing))
          .isInstanceOf(Failure.class)
          .hasMessageContainingAll("The site's store failed", "missing");
      assertThat(countUp(store, 1)).isEqualTo(1);
    }
  }

  @Test
  void aFullDiskIsReportedAndLeavesTheStoreUsable() {
    try (TestSite site = new TestSite(folder)) {
      Store store = site.site().store();
      store.number("PRAGMA max_page_count = 1");
      Runnable tooMuch =
          () -> {
            countUp(store, 1);
            store.update("INSERT INTO settings VALUES ('big', zeroblob(1000000))");
          };
      assertThatThrownBy(() -> store.atomically(tooMuch)).hasMessageContaining("full");
      assertThat(countUp(store, 1)).isEqualTo(1);
    }
  }

  private static long countUp(Store store, int times) {
    for (int i = 0; i < times; i++) {
      store.atomically(() -> store.update(WRITE, store.number(READ) + 1));
    }
    return store.number(READ);
  }
}
