package rds.site.runs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static rds.testing.TestSite.members;
import static rds.testing.TestSite.stream;
import static rds.testing.TestSite.streamEnd;
import static rds.testing.TestSite.streamStart;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import rds.Failure;
import rds.Progress;
import rds.request.RunOptions;
import rds.site.history.RunHistory;
import rds.site.history.RunRecord;
import rds.site.store.Store;
import rds.site.tasks.Document;
import rds.site.tasks.TaskStatus;
import rds.testing.StoreKind;
import rds.testing.TestSite;
import rds.testing.Web;

@ParameterizedClass
@EnumSource(StoreKind.class)
class RunnerTest {
  @Parameter StoreKind store;

  private final Web web = new Web();
  private final CountDownLatch rest = new CountDownLatch(1);
  private TestSite site;
  private String slow;

  @BeforeEach
  void open(@TempDir Path folder) {
    site = store.site(folder);
    slow = members(web.on("/slow", Web.pausing(streamStart("a@x=Ada"), rest, streamEnd(1))), "");
    site.request("Slow", slow, "--every", "60");
  }

  @AfterEach
  void close() {
    // There is none if its store is not installed.
    if (site != null) {
      site.close();
    }
    web.close();
  }

  private CompletableFuture<TestSite.Result> inBackground(String input, String... args) {
    return CompletableFuture.supplyAsync(
        () -> site.piped(input, args), work -> new Thread(work).start());
  }

  private RunRecord run(long id) {
    return site.site().runs().find(id).orElseThrow();
  }

  private TaskStatus taskStatus() {
    return site.site().timetable().all().get(0);
  }

  @Test
  void aSecondRunWaitsForTheFirstEvenFromAFile() {
    var first = inBackground("", "run", "Slow", "--json");
    await().until(() -> web.seen.size() == 1);
    var second = inBackground(slow, "run", "-", "--json");
    await().ignoreExceptions().until(() -> run(2).doing().startsWith("Waiting for another run"));
    assertThat(web.seen).hasSize(1);

    rest.countDown();
    assertThat(first.join().json().at("/steps/0/inserted").asInt()).isEqualTo(1);
    assertThat(second.join().json().at("/steps/0/inserted").asInt(-1)).isZero();
  }

  @Test
  void aStalledRunTimesOutAndTheNextStarts() {
    site.ok("setting", "set", "run-timeout", "1s");
    TestSite.Result stalled = site.rds("run", "Slow");
    assertThat(stalled.status()).isEqualTo(1);
    assertThat(stalled.err()).contains("timed out", "run-timeout");
    assertThat(site.column("SELECT Name FROM ccMembers")).isEmpty();
    assertThat(site.rds("status").status()).isEqualTo(1);

    site.ok("setting", "unset", "run-timeout");
    rest.countDown();
    site.ok("run", "Slow");
    site.ok("status");
  }

  @Test
  void aCancelledRunChangesNothingAndIsNoFailure() {
    var running = inBackground("", "run", "Slow");
    await().until(() -> web.seen.size() == 1);
    site.site().runs().cancel(1, "ada");

    assertThat(running.join().err()).contains("Cancelled by ada");
    assertThat(run(1).status()).isEqualTo(RunRecord.Status.CANCELLED);
    assertThat(site.column("SELECT Name FROM ccMembers")).isEmpty();
    assertThat(taskStatus().failures()).isZero();
    assertThat(taskStatus().due()).isAfter(Instant.now());
  }

  @Test
  void stoppingRollsBackAndLeavesTheTaskDue() {
    Document task = site.site().documents().named(Document.Kind.REQUEST, "Slow");
    long id = site.site().runner().start(RunRequest.of(task, RunOptions.APPLY, "test"));
    await().until(() -> web.seen.size() == 1);
    site.close();

    assertThat(run(id).status()).isEqualTo(RunRecord.Status.CANCELLED);
    assertThat(taskStatus().due()).isBefore(Instant.now());
  }

  @Test
  void onlyRealRunsDecideATasksStatus() {
    site.request("Slow", members(web.url("/missing"), ""));
    assertThat(site.rds("run", "Slow", "--dry-run").status()).isEqualTo(1);
    assertThat(site.rds("verify", "Slow").status()).isEqualTo(1);
    assertThat(site.rds("run", "Slow", "--db", site.database().url()).status()).isEqualTo(1);
    assertThat(taskStatus().state()).isEqualTo(TaskStatus.State.NEW);
  }

  @Test
  void aTaskThatNobodyRunsBecomesOverdue() throws Exception {
    site.site().store().update("UPDATE timetable SET due = ?", Instant.now().minusSeconds(600));
    TestSite.Result status = site.rds("status", "--json");
    assertThat(status.status()).isEqualTo(1);
    assertThat(status.json().at("/tasks/0/state").asString()).isEqualTo("overdue");
    site.ok("task", "disable", "Slow");
    site.ok("status");
  }

  @Test
  void aRunThatCommittedIsDoneThoughTheStoreCannotRecordIt() {
    rest.countDown();
    Store tables = site.site().store();
    tables.update("ALTER TABLE run_steps RENAME TO away");
    TestSite.Result result = site.rds("run", "Slow", "--json");
    assertThat(result.status()).isZero();
    assertThat(result.json().at("/steps/0/inserted").asInt()).isEqualTo(1);
    assertThat(result.err()).contains("may show this run as interrupted");
    assertThat(site.column("SELECT Name FROM ccMembers")).containsExactly("Ada");

    // A process that lives on records it later.
    Document task = site.site().documents().named(Document.Kind.REQUEST, "Slow");
    site.site().runner().run(RunRequest.of(task, RunOptions.APPLY, "test"), new Progress());
    tables.update("ALTER TABLE away RENAME TO run_steps");
    site.site().runner().catchUp();
    assertThat(List.of(run(1).status(), run(2).status()))
        .containsExactly(RunRecord.Status.INTERRUPTED, RunRecord.Status.OK);
  }

  @Test
  void aFiringThatComesManyTimesRunsOnce() {
    rest.countDown();
    Runner runner = site.site().runner();
    long task = taskStatus().id();
    IntStream.range(0, 8)
        .mapToObj(
            i ->
                CompletableFuture.runAsync(
                    () -> runner.runIfDue(task), work -> new Thread(work).start()))
        .toList()
        .forEach(CompletableFuture::join);
    assertThat(web.seen).hasSize(1);
  }

  @Test
  void anyTextCanBeRecorded() {
    RunRequest order = new RunRequest(null, "a\0b", "<Task/>", RunOptions.APPLY, "test");
    site.site()
        .runner()
        .run(
            new PendingRun(
                order,
                (id, progress) -> {
                  throw Failure.failed("c\0d");
                }),
            new Progress());
    assertThat(run(1).name() + run(1).error()).isEqualTo("a\uFFFDbc\uFFFDd");
  }

  @Test
  void oldRunsAreForgottenButNotATasksLast() {
    site.request("Slow", members(web.on("/quick", stream("a@x=Ada")), ""));
    site.ok("run", "Slow");
    site.ok("run", "Slow");
    RunHistory runs = site.site().runs();
    assertThat(runs.forget(Instant.now().minusSeconds(60))).isFalse();
    assertThat(runs.forget(Instant.now().plusSeconds(1))).isTrue();
    assertThat(runs.list(new RunHistory.Filter(null, null, null, 9)))
        .extracting(RunRecord::id)
        .containsExactly(2L);
    assertThat(runs.steps(1)).isEmpty();
  }
}
