package rds.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import rds.Failure;
import rds.Limit;
import rds.capture.triggers.Tracking;
import rds.remote.PartialDownload;
import rds.request.Report;
import rds.task.TaskXml;
import rds.testing.Cable;
import rds.testing.Engine;
import rds.testing.Link;
import rds.testing.SystemProperty;

/** Downloads through a line that drops. */
@SuppressWarnings("try") // The limits are only held.
class ResumeTest {
  private static final int ROWS = 3000;

  /** The rows' random bytes, which no compression makes fewer. */
  private static final long SIZE = ROWS * 1000;

  private static final String TABLE = "<SyncTable><Name>t</Name></SyncTable>";
  private static final String SUMS = "SELECT count(*), sum(n), sum(length(data)) FROM t";

  private Link link;
  private Cable cable;
  private String step;

  @BeforeEach
  void serveRandomRows() throws IOException {
    link = new Link(Engine.SQLITE);
    cable = new Cable(link.web.port());
    link.both("CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER, data BLOB)");
    Random random = new Random(1);
    List<Object[]> rows = new ArrayList<>();
    for (int id = 0; id < ROWS; id++) {
      byte[] data = new byte[1000];
      random.nextBytes(data);
      rows.add(new Object[] {id, 0, data});
    }
    link.source.insert("t", rows);
    serve(TABLE);
  }

  @AfterEach
  void close() throws IOException {
    cable.close();
    link.close();
  }

  private void serve(String steps) {
    String url = link.serve("t", steps).replace(":" + link.web.port(), ":" + cable.port());
    step = Link.step(url, "t", "id", "");
  }

  /** Fails a run two thirds of the way through its download. */
  private void cutARun() {
    cable.breakAt(SIZE * 2 / 3, Cable.Break.CLOSE);
    try (var impatient = SystemProperty.of(Limit.RESUME_SECONDS, 0)) {
      Failure failure = link.run(step).failure();
      assertThat(failure).hasMessageContaining("the connection broke off");
      assertThat(failure.kind()).isEqualTo(Failure.Kind.PASSING);
    }
    assertThat(link.target.rows("SELECT id FROM t")).isEmpty();
  }

  private List<Path> partialFiles() throws IOException {
    try (Stream<Path> files = Files.list(link.scratch.resolve("downloads"))) {
      return files.toList();
    }
  }

  private void assertLoadsNewRows() throws IOException {
    link.source.sql("UPDATE t SET n = 1");
    Report report = link.run(step);
    assertThat(report.failure()).isNull();
    assertThat(report.warnings()).isEmpty();
    assertThat(link.target.rows(SUMS)).isEqualTo(link.source.rows(SUMS));
    assertThat(partialFiles()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"CLOSE", "RESET"})
  void aFirstLoadGetsThroughALineThatKeepsDropping(Cable.Break how) throws IOException {
    cable.breakEvery(SIZE / 10, how);
    assertThat(link.sync(step).inserted()).isEqualTo(ROWS);
    // A reset may lose what the requester's socket holds, which on loopback is much.
    assertThat(cable.reset()).isBetween(SIZE, SIZE * (how == Cable.Break.CLOSE ? 12 : 30) / 10);
    String all = "SELECT id, hex(data) FROM t";
    assertThat(link.target.rows(all).equals(link.source.rows(all))).isTrue();
    assertThat(link.web.seen).hasSizeGreaterThan(10);
    assertThat(partialFiles()).isEmpty();
  }

  @Test
  void theNextRunGoesOnFromTheSameSnapshot() throws IOException {
    List<String> snapshot = link.source.rows(SUMS);
    cutARun();
    link.source.sql("UPDATE t SET n = 1");

    Report report = link.run(step);
    assertThat(report.warnings()).singleElement().asString().contains("earlier run's download");
    assertThat(report.bytes()).isLessThan(SIZE / 2);
    assertThat(link.target.rows(SUMS)).isEqualTo(snapshot);
    assertThat(cable.reset()).isLessThan(SIZE * 12 / 10);
    assertLoadsNewRows();
  }

  @Test
  void changesGoOnFromTheSameSnapshotAndKeepTheirPosition() throws IOException {
    try (var session = link.source.database().session()) {
      new Tracking(session).track("t", List.of());
    }
    serve("<SyncTable><Name>t</Name><Key>id</Key><Track>t</Track></SyncTable>");
    link.sync(step);
    link.source.sql("UPDATE t SET n = 2");
    cable.reset();
    cable.breakAt(SIZE * 2 / 3, Cable.Break.CLOSE);
    try (var impatient = SystemProperty.of(Limit.RESUME_SECONDS, 0)) {
      assertThat(link.failure(step)).contains("broke off");
    }
    link.source.sql("UPDATE t SET n = 3 WHERE id = 7");

    assertThat(link.sync(step).updated()).isEqualTo(ROWS);
    assertThat(cable.reset()).isLessThan(SIZE * 12 / 10);
    assertThat(link.sync(step).received()).isEqualTo(1);
    assertThat(link.target.rows(SUMS)).isEqualTo(link.source.rows(SUMS));
  }

  @Test
  void aChangedTaskStartsAnew() throws IOException {
    cutARun();
    serve("<SyncTable><Name>t</Name><SQLCriteria>id >= 0</SQLCriteria></SyncTable>");
    assertLoadsNewRows();
  }

  @Test
  void aChangedContentStartsAnew() throws IOException {
    cutARun();
    link.contents.put("t", TaskXml.content("<Content><Name>t</Name><Table>t</Table></Content>"));
    assertLoadsNewRows();
  }

  @Test
  void anotherAccountStartsAnew() throws IOException {
    link.account = "one";
    cutARun();
    link.account = "another";
    assertLoadsNewRows();
  }

  @Test
  void olderRowsNeverReplaceThoseThatTheTableHasGained() throws IOException {
    cutARun();
    link.target.sql("INSERT INTO t VALUES (1, 1, NULL)");
    assertLoadsNewRows();
  }

  @Test
  void aDamagedFileIsFetchedAgain() throws IOException {
    cutARun();
    Path file = partialFiles().get(0);
    byte[] bytes = Files.readAllBytes(file);
    bytes[bytes.length / 2] ^= 1;
    Files.write(file, bytes);
    assertLoadsNewRows();
  }

  @Test
  void bothSidesForgetADownloadInTime() throws IOException {
    try (var forgetful = SystemProperty.of(Limit.SNAPSHOT_SECONDS, 0)) {
      cutARun();
      // It is kept for as long as it is being written.
      await().until(() -> link.answers.size() == 2);
      assertLoadsNewRows();
    }
    link.target.sql("DELETE FROM t");
    cable.reset();
    cutARun();
    PartialDownload.sweep(link.scratch);
    Instant longAgo = Instant.now().minus(Duration.ofDays(2));
    Files.setLastModifiedTime(partialFiles().get(0), FileTime.from(longAgo));
    PartialDownload.sweep(link.scratch);
    assertThat(partialFiles()).isEmpty();
  }

  @Test
  void rowsThatFailedARunAreNotStoredByTheNext() throws IOException {
    link.source.sql("UPDATE t SET n = 'none' WHERE id = " + (ROWS - 1));
    assertThat(link.failure(step)).contains("none");
    assertLoadsNewRows();
  }

  @Test
  void aQueueIsMarkedOnceHoweverOftenItsLineDrops() {
    serve(
        "<SyncTable><SQL>SELECT * FROM t WHERE n = 0</SQL></SyncTable>"
            + "<RunSQL><SQL>UPDATE t SET n = n + 1</SQL></RunSQL>");
    cable.breakEvery(SIZE / 4, Cable.Break.CLOSE);
    assertThat(link.sync(step).inserted()).isEqualTo(ROWS);
    assertThat(link.source.rows("SELECT DISTINCT n FROM t")).containsExactly("1");
    assertThat(link.sync(step).received()).isZero();
  }

  @Test
  void aQueueSendsItsRowsAgainAfterAFailedRun() {
    serve(
        "<SyncTable><SQL>SELECT * FROM t WHERE n = 0</SQL></SyncTable>"
            + "<RunSQL><SQL>UPDATE t SET n = 1</SQL></RunSQL>");
    cutARun();
    await().until(() -> link.answers.size() == 2);
    assertThat(link.sync(step).inserted()).isEqualTo(ROWS);
    assertThat(link.scratch.resolve("downloads")).doesNotExist();
  }
}
