package rds.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.jdbc.core.JdbcTemplate;
import rds.cli.Main;
import rds.cli.Terminal;
import rds.site.Site;
import rds.site.store.Home;
import rds.web.Server;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A real site in a folder, driven as a user would: by commands and over HTTP, in this process. */
public final class TestSite implements AutoCloseable {
  public static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** What a command printed, and its exit status. */
  public record Result(int status, String out, String err) {
    public JsonNode json() {
      return JsonMapper.shared().readTree(out);
    }
  }

  public final Home home;
  private final TestDb database;
  private Site site;
  private Server server;

  public TestSite(Path folder) {
    this(folder, null);
  }

  /** A site whose {@code default} is this database, or if it is null the built-in one. */
  public TestSite(Path folder, TestDb database) {
    this.home = new Home(folder);
    this.database = database;
  }

  /** A new node of this cluster. */
  public TestSite joinedBy(Path folder) {
    return joinedBy(folder, database.url());
  }

  /** The same, where the store is not in the {@code default} database. */
  public TestSite joinedBy(Path folder, String store) {
    TestSite node = new TestSite(folder, database);
    node.ok("cluster", "join", store, "--key-file", home.key().toString());
    return node;
  }

  public Result rds(String... args) {
    return piped("", args);
  }

  /** A command with this text on its standard input. */
  public Result piped(String input, String... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    Terminal terminal =
        new Terminal(
            new ByteArrayInputStream(input.getBytes(UTF_8)),
            new PrintWriter(out),
            new PrintWriter(err),
            false);
    String[] all =
        Stream.concat(Stream.of("--home", home.folder().toString()), Stream.of(args))
            .toArray(String[]::new);
    return new Result(Main.run(terminal, all), out.toString(), err.toString());
  }

  /** The output of a command that must succeed. */
  public String ok(String... args) {
    return okPiped("", args);
  }

  public String okPiped(String input, String... args) {
    Result result = piped(input, args);
    assertThat(result.status()).as(result.toString()).isZero();
    return result.out().strip();
  }

  public void request(String name, String xml, String... options) {
    okPiped(
        xml,
        Stream.concat(Stream.of("task", "add", "--request", name, "-"), Stream.of(options))
            .toArray(String[]::new));
  }

  public void response(String name, String xml, String... grantees) {
    okPiped(xml, "task", "add", "--response", name, "-");
    Stream.of(grantees).forEach(grantee -> ok("grant", name, grantee));
  }

  /** The {@code default} database. */
  public TestDb database() {
    if (database != null) {
      return database;
    }
    site();
    return new TestDb(
        Engine.SQLITE, "jdbc:sqlite:" + home.defaultDatabase() + "?busy_timeout=10000");
  }

  public JdbcTemplate db() {
    return database().jdbc();
  }

  public List<String> column(String sql) {
    return db().queryForList(sql, String.class);
  }

  public Site site() {
    if (site == null) {
      site = Site.open(home, new Site.Use(true, null));
    }
    return site;
  }

  public TestSite serve() {
    server = new Server(site(), "127.0.0.1", 0);
    return this;
  }

  /** As {@code rds serve --db} does. */
  public TestSite serve(String jdbcUrl) {
    site = Site.open(home, new Site.Use(true, jdbcUrl));
    return serve();
  }

  public String url(String target) {
    return server.url() + target;
  }

  /** Headers are names and values in turn. */
  public HttpResponse<String> get(String target, String... headers) {
    return send("GET", url(target), headers);
  }

  public static HttpResponse<String> send(String method, String url, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url)).method(method, BodyPublishers.noBody());
    return HTTP.sendAsync(
            (headers.length == 0 ? request : request.headers(headers)).build(),
            BodyHandlers.ofString())
        .join();
  }

  public static String[] bearer(String token) {
    return new String[] {"Authorization", "Bearer " + token};
  }

  /** A request task that fills the built-in {@code ccMembers} from a URL, by email. */
  public static String members(String url, String more) {
    return "<Task><SyncTable><URL>%s</URL><Name>ccMembers</Name><Key>Email</Key>%s</SyncTable></Task>"
        .formatted(url, more);
  }

  /** A stream for {@link #members}, up to its end. Each row is "email=name". */
  public static String streamStart(String... rows) {
    return "<Response task='t' version='1'><Rows alias='row'><Columns>"
        + "<Column name='Email' type='Text'/><Column name='Name' type='Text'/></Columns>"
        + Stream.of(rows)
            .map(
                row ->
                    "<row><Email>%s</Email><Name>%s</Name></row>"
                        .formatted((Object[]) row.split("=", 2)))
            .collect(joining());
  }

  public static String streamEnd(int rows) {
    return "</Rows><End rows='" + rows + "'/></Response>";
  }

  public static String stream(String... rows) {
    return streamStart(rows) + streamEnd(rows.length);
  }

  /** Stops serving. The site can serve again. */
  @Override
  public void close() {
    if (server != null) {
      server.close();
      server = null;
    }
    if (site != null) {
      site.close();
      site = null;
    }
  }
}
