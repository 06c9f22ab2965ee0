package rds.schedule;

import static java.time.temporal.ChronoUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;
import static rds.testing.TestSite.members;

import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rds.site.tasks.TaskStatus;
import rds.testing.TestSite;
import rds.testing.Web;

class RetryAfterTest {
  private static final DateTimeFormatter HTTP_DATE =
      DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US)
          .withZone(ZoneOffset.UTC);

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "503, 3600,                  --every=1,        3600, false",
    "429, IN_AN_HOUR,            --cron=* * * * *, 3600, false",
    "429, 3600,                  --live,           3600, false",
    "503, 3600,                  --every=600,      3600, false",
    "503, 999999999999999999999, --every=1,      604800, false",
    "503, soon,                  --every=1,           3, true",
    "502, 3600,                  --every=1,           3, true"
  })
  void theNextRunWaitsAsLongAsTheServerAsks(
      int status, String header, String schedule, long seconds, boolean retrying) {
    String value = header.replace("IN_AN_HOUR", HTTP_DATE.format(Instant.now().plusSeconds(3600)));
    try (Web web = new Web();
        TestSite site = new TestSite(folder)) {
      String url = web.on("/busy", Web.reply(status, "", "Retry-After", value));
      site.request("Busy", members(url, ""), schedule);
      assertThat(site.rds("run", "Busy").status()).isOne();
      TaskStatus task = site.site().timetable().all().get(0);
      assertThat(task.due()).isCloseTo(Instant.now().plusSeconds(seconds), within(60, SECONDS));
      assertThat(task.retrying()).isEqualTo(retrying);
      assertThat(web.seen).hasSize(1);
    }
  }

  @Test
  void aLiveTaskWhoseWaitIsRefusedWaitsToo() {
    String rows =
        "<Rows alias='row' key='Email' %s><Columns><Column name='Email' type='Text'/></Columns></Rows><End rows='0'/>";
    try (Web web = new Web();
        TestSite site = new TestSite(folder)) {
      String url =
          web.on(
              "/live",
              call ->
                  (call.getRequestHeaders().containsKey("RDS-Wait")
                          ? Web.reply(429, "", "Retry-After", "3600")
                          : Web.reply(
                              200,
                              call.getRequestMethod().equals("GET")
                                  ? "<Description task='t' version='1' compares='true'>%s</Description>"
                                      .formatted(rows.formatted(""))
                                  : "<Response task='t' version='1'>%s</Response>"
                                      .formatted(rows.formatted("position='1'"))))
                      .handle(call));
      site.request("Live", members(url, ""), "--live");
      LiveTasks followers = new LiveTasks(site.site());
      followers.plan();
      await()
          .until(
              () -> site.site().timetable().all().get(0).due(),
              due -> due.isAfter(Instant.now().plusSeconds(3000)));
      followers.stop();
      assertThat(web.seen).hasSize(3);
    }
  }
}
