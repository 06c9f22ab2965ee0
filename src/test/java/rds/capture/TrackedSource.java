package rds.capture;

import rds.capture.triggers.Tracking.By;
import rds.testing.Engine;
import rds.testing.LoggingServers;
import rds.testing.TestDb;

/** Each engine on which tables can be tracked, with each way of tracking them. */
enum TrackedSource {
  POSTGRES(Engine.POSTGRES, By.TRIGGERS),
  MARIADB(Engine.MARIADB, By.TRIGGERS),
  SQLITE(Engine.SQLITE, By.TRIGGERS),
  POSTGRES_LOG(Engine.POSTGRES, By.LOG),
  MARIADB_LOG(Engine.MARIADB, By.LOG),
  MYSQL_LOG(Engine.MARIADB, By.LOG);

  final Engine engine;
  final By by;

  TrackedSource(Engine engine, By by) {
    this.engine = engine;
    this.by = by;
  }

  TestDb fresh() {
    if (this == MYSQL_LOG) {
      return Engine.freshMySql();
    }
    return by == By.LOG ? LoggingServers.fresh(engine) : engine.fresh();
  }
}
