package rds.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * A Firebird server with a folder and users of its own. Its older way to log in is much quicker.
 */
final class FirebirdServer {
  private static Servers.Server server;

  private FirebirdServer() {}

  /** A database to copy, which the server never opens. */
  static Path empty() {
    return home().resolve("empty.fdb");
  }

  static synchronized Servers.Server running() {
    if (server == null) {
      Path daemon = Servers.require("firebird", "Firebird");
      int port = Servers.freePort();
      Path users = home().resolve("users.fdb");
      write(
          "firebird.conf",
          """
          RemoteBindAddress = 127.0.0.1
          RemoteServicePort = %d
          SecurityDatabase = %s
          WireCrypt = Disabled
          AuthServer = Legacy_Auth
          UserManager = Legacy_UserManager
          DefaultDbCachePages = 1024
          """
              .formatted(port, users));
      Path script =
          write(
              "create.sql",
              """
              CREATE DATABASE '%s';
              CREATE TABLE PLG$USERS (
                PLG$USER_NAME VARCHAR(31) CHARACTER SET UNICODE_FSS NOT NULL PRIMARY KEY,
                PLG$PASSWD VARCHAR(64) CHARACTER SET OCTETS, PLG$UID INT, PLG$GID INT,
                PLG$GROUP_NAME VARCHAR(31), PLG$COMMENT BLOB SUB_TYPE TEXT,
                PLG$FIRST_NAME VARCHAR(32), PLG$MIDDLE_NAME VARCHAR(32), PLG$LAST_NAME VARCHAR(32));
              CREATE VIEW PLG$VIEW_USERS AS SELECT * FROM PLG$USERS;
              COMMIT;
              CREATE USER SYSDBA PASSWORD 'test';
              COMMIT;
              ALTER DATABASE SET LINGER TO 3600;
              COMMIT;
              CREATE DATABASE '%s' PAGE_SIZE 8192 DEFAULT CHARACTER SET UTF8;
              """
                  .formatted(users, empty()));
      run("isql-fb", "-bail", "-user", "SYSDBA", "-input", script.toString());
      run("gfix", "-user", "SYSDBA", "-write", "async", empty().toString());
      server =
          Servers.launch(
              new Servers.Server("firebird", port, "SYSDBA&password=test&authPlugins=Legacy_Auth"),
              command(daemon.toString()),
              users.toString());
    }
    return server;
  }

  private static void run(String... program) {
    Servers.finish(Servers.start(command(program)));
  }

  private static List<String> command(String... program) {
    Stream<String> folders =
        Stream.of("FIREBIRD", "FIREBIRD_LOCK", "FIREBIRD_TMP").map(name -> name + "=" + home());
    return Stream.of(Stream.of("env"), folders, Stream.of(program)).flatMap(it -> it).toList();
  }

  private static Path home() {
    return Servers.folder().resolve("firebird");
  }

  private static Path write(String name, String text) {
    try {
      return Files.writeString(Files.createDirectories(home()).resolve(name), text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
