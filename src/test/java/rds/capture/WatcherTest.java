package rds.capture;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import rds.database.Database;
import rds.database.Session;
import rds.testing.Engine;

class WatcherTest {
  @Test
  void watchesAgainAfterAnError() {
    Function<Session, String> failing =
        session -> {
          throw new OutOfMemoryError("as in a large reading");
        };
    try (Database database = Engine.SQLITE.fresh().database();
        ChangeWatcher watcher = new ChangeWatcher(new WakeUpRate())) {
      for (Function<Session, String> reading : List.of(failing, session -> "changed")) {
        ChangeProbe probe = new ChangeProbe("t", Duration.ofMillis(5), reading, "unchanged");
        assertThat(watcher.await(database, List.of(probe), Duration.ofSeconds(20)).join()).isTrue();
      }
    }
  }
}
