package rds.bench;

import static java.util.stream.Collectors.joining;

import java.net.URI;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import rds.testing.Engine;
import rds.testing.Servers;
import rds.testing.TestDb;

/** A benchmark's tables in one database, and that engine's own client. */
record People(TestDb db, Shape shape) {
  private static final Map<Engine, Servers.Server> SERVERS = new EnumMap<>(Engine.class);

  private static int databases;

  /** In a new database of a server that, unlike those of the tests, keeps its default settings. */
  static People create(Engine engine, Shape shape, boolean indexed) {
    if (engine == Engine.SQLITE) {
      return create(engine.fresh(), shape, indexed);
    }
    boolean postgres = engine == Engine.POSTGRES;
    String name = "people" + ++databases;
    Servers.Server server =
        SERVERS.computeIfAbsent(
            engine, any -> postgres ? Servers.startPostgres() : Servers.startMariaDb());
    new TestDb(engine, server.url(postgres ? "postgres" : "mysql"))
        .sql("CREATE DATABASE " + name + (postgres ? "" : " CHARACTER SET utf8mb4"));
    return create(new TestDb(engine, server.url(name)), shape, indexed);
  }

  static People create(TestDb db) {
    return create(db, Shape.PEOPLE, true);
  }

  private static People create(TestDb db, Shape shape, boolean indexed) {
    People people = new People(db, shape);
    people.each(
        "CREATE TABLE $ ("
            + people.list(Shape.Column::definition)
            + (indexed ? ", PRIMARY KEY (" + shape.key() + "))" : ")"));
    return people;
  }

  String title(int rows) {
    return "%s, %,d %s"
        .formatted(db.engine().pick("PostgreSQL", "MariaDB", "SQLite", ""), rows, shape.words);
  }

  /** Adds the people with these numbers. */
  void fill(int first, int last) {
    String numbers =
        db.engine()
            .pick(
                "generate_series(%d::bigint, %d) g",
                "(SELECT seq AS g FROM seq_%d_to_%d) n",
                "(WITH RECURSIVE n(g) AS (SELECT %d UNION ALL SELECT g + 1 FROM n WHERE g < %d) SELECT g FROM n)",
                "");
    each(
        "INSERT INTO $ SELECT "
            + list(Shape.Column::value)
            + " FROM "
            + numbers.formatted(first, last));
    settle();
  }

  /** Changes one row in so many, scattered through the table, and others in each turn. */
  void edit(int oneIn, int turn) {
    each(
        "UPDATE $ SET visits = visits + 1000 WHERE visits %% %d = %d"
            .formatted(oneIn, turn * 37 % oneIn));
    settle();
  }

  /** Clears up after writes, so that no timing pays for the one before. */
  void settle() {
    if (db.engine() == Engine.POSTGRES) {
      db.sql("VACUUM ANALYZE " + String.join(", ", shape.tables()), "CHECKPOINT");
    }
  }

  void empty() {
    each(db.engine() == Engine.SQLITE ? "DELETE FROM $" : "TRUNCATE $");
    settle();
  }

  /** A count and sums that a lost, doubled or stale row would change. */
  List<String> fingerprint() {
    String sums =
        "SELECT count(*), sum(visits), sum(length(email)), count(notes), max(name), max(updated_at) FROM ";
    return shape.tables().stream().flatMap(table -> db.rows(sums + table).stream()).toList();
  }

  /** The shell command of the engine's own dump. */
  String dump() {
    String tables = String.join(" ", shape.tables());
    return switch (db.engine()) {
      case POSTGRES ->
          shape == Shape.MANY_TABLES
              ? client().replace("psql -Xq", "pg_dump --data-only")
              : client() + " -c 'COPY people TO STDOUT'";
      case MARIADB -> client().replace("mariadb", "mariadb-dump") + " --no-create-info " + tables;
      default ->
          "(echo 'BEGIN;'; %s '.dump --data-only %s'; echo 'COMMIT;')".formatted(client(), tables);
    };
  }

  /** The dump, piped into the engine's load. */
  String pipeTo(People copy) {
    String options = shape == Shape.MANY_TABLES ? " -1" : " -c 'COPY people FROM STDIN'";
    return dump() + " | " + copy.client() + (db.engine() == Engine.POSTGRES ? options : "");
  }

  /** The best that a PostgreSQL expert would write by hand: stage, join away equal rows, upsert. */
  String scriptTo(People copy) {
    String columns = "name, email, phone, city, active, visits, balance, updated_at, notes";
    return """
        %s | %s -1 -c "SET LOCAL work_mem = '256MB'" \
        -c 'CREATE TEMP TABLE s (LIKE people)' -c 'COPY s FROM STDIN' -c 'ANALYZE s (id)' \
        -c 'INSERT INTO people SELECT s.* FROM s LEFT JOIN people p USING (id) WHERE ROW(s.*) IS DISTINCT FROM ROW(p.*)
            ON CONFLICT (id) DO UPDATE SET (%s) = (%s)'"""
        .formatted(dump(), copy.client(), columns, columns.replaceAll("\\w+", "excluded.$0"));
  }

  /** Percona's tool, which compares checksums that the server makes. It fails if rows differ. */
  String tableSyncTo(People copy) {
    return "pt-table-sync --no-version-check --print %s %s".formatted(dsn(), copy.dsn());
  }

  private String dsn() {
    URI url = URI.create(db.url().substring("jdbc:".length()));
    return "h=127.0.0.1,u=root,P=%d,D=%s,t=people"
        .formatted(url.getPort(), url.getPath().substring(1));
  }

  private String client() {
    URI url = URI.create(db.url().substring("jdbc:".length()));
    return db.engine() == Engine.SQLITE
        ? "sqlite3 " + url.getPath()
        : db.engine()
            .pick(
                "psql -Xq -h 127.0.0.1 -U postgres -p %d %s",
                "mariadb --no-defaults -h 127.0.0.1 -u root -P %d %s", "", "")
            .formatted(url.getPort(), url.getPath().substring(1));
  }

  private String list(Function<Shape.Column, String> part) {
    return shape.columns(db.engine()).stream().map(part).collect(joining(", "));
  }

  /** Runs the statement for each table, which it calls $. */
  private void each(String sql) {
    db.sql(shape.tables().stream().map(table -> sql.replace("$", table)).toArray(String[]::new));
  }
}
