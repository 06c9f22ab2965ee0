package rds.site.tasks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rds.Failure;

class ScheduleTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          30 6 * * 1-5 | UTC              | 2026-01-02T06:30:00Z | 2026-01-05T06:30:00Z
          30 6 * * 1-5 | UTC              | 2026-01-02T06:30:00.2Z | 2026-01-05T06:30:00Z
          0 0 * * 0    | UTC              | 2026-01-02T00:00:00Z | 2026-01-04T00:00:00Z
          0 0 * * 7    | UTC              | 2026-01-02T00:00:00Z | 2026-01-04T00:00:00Z
          0 0 * * sun  | UTC              | 2026-01-02T00:00:00Z | 2026-01-04T00:00:00Z
          0 0 15 * 1   | UTC              | 2026-01-02T00:00:00Z | 2026-01-05T00:00:00Z
          0 0 15 * 1   | UTC              | 2026-01-13T00:00:00Z | 2026-01-15T00:00:00Z
          0 0 1-7 * */7 | UTC             | 2026-01-05T00:00:00Z | 2026-02-01T00:00:00Z
          0 0 */2 * 1  | UTC              | 2026-01-05T00:00:00Z | 2026-01-19T00:00:00Z
          0 0 29 2 */7 | UTC              | 2026-01-05T00:00:00Z | 2032-02-29T00:00:00Z
          0 0 1-31 * 1 | UTC              | 2026-01-05T00:00:00Z | 2026-01-06T00:00:00Z
          0 8 * * SUN-THU | UTC           | 2026-01-01T08:00:00Z | 2026-01-04T08:00:00Z
          0 8 * * fri-sun | UTC           | 2026-01-03T08:00:00Z | 2026-01-04T08:00:00Z
          0 0 1 Mar,OCT * | UTC           | 2026-03-01T00:00:00Z | 2026-10-01T00:00:00Z
          0 */24 * * * | UTC              | 2026-01-02T00:00:00Z | 2026-01-03T00:00:00Z
          */45 * * * * | UTC              | 2026-01-02T00:45:00Z | 2026-01-02T01:00:00Z
          /20 +3 * * * | UTC              | 2026-01-02T03:25:00Z | 2026-01-02T03:40:00Z
          5/20 * * * * | UTC              | 2026-01-02T00:25:00Z | 2026-01-02T00:45:00Z
          @daily       | Asia/Tokyo       | 2026-01-02T00:00:00Z | 2026-01-02T15:00:00Z
          @weekly      | UTC              | 2026-01-02T00:00:00Z | 2026-01-04T00:00:00Z
          @yearly      | UTC              | 2026-01-02T00:00:00Z | 2027-01-01T00:00:00Z
          @hourly      | America/New_York | 2026-11-01T05:00:00Z | 2026-11-01T06:00:00Z
          0 0 29 2 *   | UTC              | 2026-01-02T00:00:00Z | 2028-02-29T00:00:00Z
          0 9 * * *    | Asia/Tokyo       | 2026-01-02T01:00:00Z | 2026-01-03T00:00:00Z
          30 2 * * *   | America/New_York | 2026-03-08T05:00:00Z | 2026-03-08T07:30:00Z
          30 2 * * *   | America/New_York | 2026-03-08T07:30:01Z | 2026-03-09T06:30:00Z
          30 1 * * *   | America/New_York | 2026-11-01T05:30:01Z | 2026-11-02T06:30:00Z
          30 1 * * *   | America/New_York | 2026-11-01T06:10:00Z | 2026-11-02T06:30:00Z
          */15 * * * * | America/New_York | 2026-11-01T05:50:00Z | 2026-11-01T06:00:00Z
          */15 * * * * | America/New_York | 2026-11-01T06:00:01Z | 2026-11-01T06:15:00Z
          """)
  void cronFollowsUnixAlsoWhenTheClocksChange(String cron, String zone, Instant now, Instant next) {
    assertThat(Schedule.cron(cron, zone).first(now)).contains(next);
  }

  @ParameterizedTest
  @CsvSource({
    "0 0 * * * *, UTC, not a cron expression",
    "61 * * * *, UTC, not a cron expression",
    "*/0 * * * *, UTC, not a cron expression",
    "1- * * * *, UTC, not a cron expression",
    "'', UTC, not a cron expression",
    "@reboot, UTC, not a cron expression",
    "0 0 * 13 *, UTC, not a cron expression",
    "0 17-9 * * *, UTC, not a cron expression",
    "0 0 30 2 *, UTC, never comes",
    "0 0 * * *, Europe/Pariss, Europe/Paris\""
  })
  void aWrongCronIsRefused(String cron, String zone, String message) {
    assertThatThrownBy(() -> Schedule.cron(cron, zone))
        .isInstanceOf(Failure.class)
        .hasMessageContaining(message);
  }

  @Test
  void anIntervalCountsFromTheStartAndZeroIsEveryMinute() {
    Instant start = Instant.EPOCH;
    assertThat(Schedule.every("0").next(start, start.plusSeconds(5)))
        .contains(start.plusSeconds(60));
    assertThat(Schedule.every("5").next(start, start.plusSeconds(5)))
        .contains(start.plusSeconds(300));
    assertThat(Schedule.every("5").next(start, start.plusSeconds(900)))
        .contains(start.plusSeconds(900));
    assertThatThrownBy(() -> Schedule.every("-1")).isInstanceOf(Failure.class);
  }

  @Test
  void schedulesReadAsWords() {
    assertThat(Schedule.every("0").words()).isEqualTo("every minute");
    assertThat(Schedule.every("120").words()).isEqualTo("every 2 hours");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          30 6 * * 1-5     | at 06:30 on Monday to Friday
          0 0,8,16 * * *   | at 00:00, 08:00 and 16:00 every day
          * * * * *        | every minute
          */15 9-17 * * *  | every 15 minutes in hour 9 to 17
          5 * * * 0        | at minute 5, every hour on Sunday
          0 */6 * * 7      | at minute 0, every 6 hours on Sunday
          0 0 15 * MON     | at 00:00 on day 15 of the month and on MON
          0 4 1 1,7 *      | at 04:00 on day 1 of the month in January and July
          */45 * * * *     | at minute 0 and 45, every hour
          */7 * * * *      | at minute 0 to 56 in steps of 7, every hour
          0 */5 * * *      | at 00:00, 05:00, 10:00, 15:00 and 20:00 every day
          0 */24 * * *     | at 00:00 every day
          0 0 */10 * *     | at 00:00 on day 1, 11, 21 and 31 of the month
          0 0 1-7 * */7    | at 00:00 on day 1 to 7 of the month, only on Sunday
          @weekly          | at 00:00 on Sunday
          10-50/20 3 * * * | at minute 10 to 50 in steps of 20 in hour 3
          """)
  void cronReadsAsWords(String cron, String words) {
    assertThat(Schedule.cron(cron, "Europe/Paris").words()).isEqualTo(words + " (Europe/Paris)");
  }
}
