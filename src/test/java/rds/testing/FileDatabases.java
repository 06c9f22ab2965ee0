package rds.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.springframework.util.FileSystemUtils;

/**
 * Derby, DuckDB and Firebird databases. Creating and opening one is slow, so each is a copy of an
 * empty one, and the newest are kept open.
 */
final class FileDatabases {
  private static final int KEPT_OPEN = 8;
  private static final Deque<Connection> OPEN = new ArrayDeque<>();

  private FileDatabases() {}

  static synchronized TestDb derby(String name) {
    Path empty = Servers.folder().resolve("empty.derby");
    if (!Files.exists(empty)) {
      System.setProperty("derby.system.durability", "test");
      System.setProperty("derby.stream.error.file", Servers.folder() + "/derby.log");
      try (Connection first = DriverManager.getConnection("jdbc:derby:" + empty + ";create=true")) {
        compileMetadataQueries(first.getMetaData());
      } catch (SQLException e) {
        throw new IllegalStateException(e);
      }
      shutDown("jdbc:derby:" + empty);
    }
    return keptOpen(Engine.DERBY, "jdbc:derby:" + copy(empty, name));
  }

  static synchronized TestDb duckDb(String name) {
    // All of a process's connections to one file must have the settings that RDS gives its own.
    Path file = Servers.folder().resolve(name + ".duckdb");
    return keptOpen(Engine.DUCKDB, "jdbc:duckdb:" + file + ";jdbc_stream_results=true");
  }

  static synchronized TestDb firebird(String name) {
    Servers.Server server = FirebirdServer.running();
    return keptOpen(Engine.FIREBIRD, server.url(copy(FirebirdServer.empty(), name).toString()));
  }

  /** Derby stores each in the database when it is first used. */
  private static void compileMetadataQueries(DatabaseMetaData meta) throws SQLException {
    meta.getTables(null, "APP", "%", null).close();
    meta.getColumns(null, "APP", "T", "%").close();
    meta.getPrimaryKeys(null, "APP", "T").close();
    meta.getIndexInfo(null, "APP", "T", false, true).close();
    meta.getImportedKeys(null, "APP", "T").close();
    meta.getExportedKeys(null, "APP", "T").close();
    meta.getTypeInfo().close();
    meta.getSchemas().close();
  }

  private static Path copy(Path empty, String name) {
    Path copy = empty.resolveSibling(name);
    try {
      FileSystemUtils.copyRecursively(empty, copy);
      return copy;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static TestDb keptOpen(Engine engine, String url) {
    try {
      OPEN.add(DriverManager.getConnection(url));
      if (OPEN.size() > KEPT_OPEN) {
        String oldest = OPEN.element().getMetaData().getURL();
        OPEN.remove().close();
        if (oldest.startsWith("jdbc:derby:")) {
          shutDown(oldest);
        }
      }
      return new TestDb(engine, url);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** It starts again at the next connection. */
  private static void shutDown(String derby) {
    try {
      DriverManager.getConnection(derby + ";shutdown=true").close();
    } catch (SQLException e) {
      // Derby says so by an exception.
    }
  }
}
