package rds.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Locale;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FormatTest {
  private static String read(String pattern, String locale, String text) throws BadValue {
    return new Format(pattern, Locale.forLanguageTag(locale)).reader().read(text);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      Mon, 21 Apr 25 06:00:00 +0200          | 2025-04-21T04:00:00Z
      21 Apr 25 06:00 EDT                    | 2025-04-21T10:00:00Z
      Wed, 21 Apr 99 06:00:00 UT             | 1999-04-21T06:00:00Z
      mon,21 APR 2025 6:00:00 bst            | 2025-04-21T05:00:00Z
      Mon, 21 Apr 2025  06:00:00 +02:00 (CEST) | 2025-04-21T04:00:00Z
      """)
  void mailDatesNeedNoFormat(String text, String moment) throws BadValue {
    assertThat(ValueType.of(ValueType.Kind.INSTANT).convert(text)).isEqualTo(moment);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      Tue, 21 Apr 25 06:00:00 GMT | day of the week
      21 Apr 2025 06:00:00 IST    | no one offset
      21 Apr 2025 06:00:00 A      | no one offset
      31 Apr 2025 06:00:00 GMT    | that exists
      """)
  void refusesDoubtfulMailDates(String text, String why) {
    assertThatThrownBy(() -> ValueType.of(ValueType.Kind.INSTANT).convert(text))
        .hasMessageContaining(why);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      d/M/yyyy            | en-US | 3/4/2026                    | 2026-04-03
      M/d/yyyy h:mm a     | en-US | 3/4/2026 2:30\u202fpm       | 2026-03-04T14:30:00
      d. MMMM yyyy        | de    | 5. März 2026                | 2026-03-05
      dd-MMM-yy           | en-US | 05-JAN-26                   | 2026-01-05
      yyyyMMddHHmmss      | en-US | 20240310023000              | 2024-03-10T02:30:00
      yyyy.MM.dd HH:mm Z  | en-US | 2026.01.02 03:04 +0530      | 2026-01-02T03:04:00+05:30
      yyyy.MM.dd HH:mm VV | en-US | 2026.07.02 03:04 Asia/Tokyo | 2026-07-02T03:04:00+09:00
      d.M.yyyy HH:mm z    | en-US | 21.7.2025 06:00 BST         | 2025-07-21T06:00:00+01:00
      d.M.yyyy HH:mm z    | en-US | 21.7.2025 06:00 EST         | 2025-07-21T06:00:00-05:00
      d.M.yyyy HH:mm z    | en-US | 21.1.2025 06:00 cest        | 2025-01-21T06:00:00+02:00
      d.M.yyyy HH:mm z    | de    | 26.10.2025 02:30 MEZ        | 2025-10-26T02:30:00+01:00
      d.M.yyyy HH:mm z    | en-US | 21.7.2025 06:00 UTC         | 2025-07-21T06:00:00Z
      d.M.yyyy HH:mm z    | en-US | 21.7.2025 06:00 GMT+02:00   | 2025-07-21T06:00:00+02:00
      d.M.yyyy HH:mm z    | en-US | 21.7.2025 06:00 Europe/Rome | 2025-07-21T06:00:00+02:00
      d.M.yyyy HH:mm zzzz | en-US | 21.7.2025 06:00 Pacific Daylight Time | 2025-07-21T06:00:00-07:00
      EEE MMM d HH:mm:ss z yyyy | en-US | Mon Jul 21 06:00:00 PDT 2025 | 2025-07-21T06:00:00-07:00
      HH:mm z             | en-US | 06:00 CET                   | 06:00:00+01:00
      unix                | en-US | 1745208000                  | 2025-04-21T04:00:00Z
      unix                | en-US | -1.25                       | 1969-12-31T23:59:58.750Z
      Unix-ms             | en-US | 1745208000123               | 2025-04-21T04:00:00.123Z
      HH'h'mm             | fr    | 14h30                       | 14:30:00
      "#,##0.00"          | en-US | 12,345,678,901,234,567.891  | 12345678901234567.891
      "#,##0.00"          | de    | -1.234,5                    | -1234.5
      "#.##0,00"          | de    | 1.234,50                    | 1234.50
      0,00                | de    | +1,50                       | 1.50
      "#,##0.00 €"        | fr    | 1\u00a0234,50 €             | 1234.50
      "#,##0.00"          | de-CH | 1'234.50                    | 1234.50
      "#,##0.00"          | en-IN | 12,34,567.5                 | 1234567.5
      $#,##0.00;($#,##0.00) | en-US | ($1,000.25)               | -1000.25
      0.0%                | en-US | 12.5%                       | 0.125
      """)
  void reads(String pattern, String locale, String text, String value) throws BadValue {
    assertThat(read(pattern, locale, text)).isEqualTo(value);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      d/M/yyyy   | en-US | 31/2/2026      | no date that fits
      d/M/yyyy   | en-US | 3/4/26         | no date that fits
      d/M/yyyy   | en-US | 3/4/2026 10:00 | no date that fits
      "#,##0.00" | en-US | 1,5            | no number that fits
      "#,##0.00" | en-US | 0,500          | no number that fits
      "#,##0.00" | en-US | ,500           | no number that fits
      "#,##0.00" | en-US | 1234,567       | no number that fits
      "#,##0.00" | en-US | 1.234,56       | no number that fits
      "#,##0.00" | de    | 1234.56        | no number that fits
      0.00       | de    | 1.234          | no number that fits
      0.00       | en-US | 12 kg          | no number that fits
      0.00       | en-US | 1E4294967297   | no number that fits
      d.M.yyyy HH:mm z    | en-US | 21.7.2025 06:00 IST                   | no one offset
      d.M.yyyy HH:mm zzzz | en-US | 21.7.2025 06:00 Eastern Standard Time | no one offset
      unix       | en-US | 1745208000123  | unix-ms
      unix       | en-US | 1e9            | no Unix time
      0,00       | en-US | 1,50           | add a locale
      yyyy-mm-dd | en-US | 2026-01-02     | MM the month
      YYYY-MM-DD | en-US | 2026-01-02     | MM the month
      YYYY-MM-dd | en-US | 2026-01-02     | MM the month
      d/M/yyyy hh:mm | en-US | 1/1/2026 10:00 | with a for AM
      yyyy-MM-ddTHH  | en-US | 2026-01-02T10  | in 'quotes'
      """)
  void refusesWhatItWouldMisread(String pattern, String locale, String text, String why) {
    assertThatThrownBy(() -> read(pattern, locale, text))
        .isInstanceOf(BadValue.class)
        .hasMessageContaining(why);
  }
}
