package rds.testing;

import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** The servers whose logs can be followed. Each starts when first needed, and ends with the JVM. */
public final class LoggingServers {
  private static final Map<Engine, Servers.Server> STARTED = new EnumMap<>(Engine.class);
  private static final AtomicInteger COUNT = new AtomicInteger();

  private LoggingServers() {}

  /** A new, empty database. On an engine with no such log, it is an ordinary one. */
  public static synchronized TestDb fresh(Engine engine) {
    if (engine != Engine.POSTGRES && engine != Engine.MARIADB) {
      return engine.fresh();
    }
    Servers.Server server = STARTED.computeIfAbsent(engine, LoggingServers::start);
    String name = "test" + COUNT.incrementAndGet() + "_log";
    boolean postgres = engine == Engine.POSTGRES;
    new TestDb(engine, server.url(postgres ? "postgres" : "mysql"))
        .sql("CREATE DATABASE " + name + (postgres ? " TEMPLATE template0" : " CHARSET utf8mb4"));
    return new TestDb(engine, server.url(name));
  }

  /** Kills the database's server once its commits are in its files, and starts it again. */
  public static synchronized void crash(TestDb db) {
    db.sql(db.engine() == Engine.POSTGRES ? "CHECKPOINT" : "FLUSH ENGINE LOGS");
    Servers.crash(
        STARTED.values().stream()
            .filter(server -> db.url().contains(":" + server.port() + "/"))
            .findFirst()
            .orElseGet(Servers::mySql));
  }

  private static Servers.Server start(Engine engine) {
    if (engine == Engine.POSTGRES) {
      return Servers.startPostgres(
          "wal_level=logical", "fsync=off", "synchronous_commit=off", "full_page_writes=off");
    }
    return System.getProperty("mysqld") != null
        ? Servers.mySql()
        : Servers.startMariaDb(
            "--log-bin=binlog",
            "--binlog-format=ROW",
            "--innodb-flush-log-at-trx-commit=2",
            "--innodb-flush-method=nosync",
            "--debug-no-sync");
  }
}
