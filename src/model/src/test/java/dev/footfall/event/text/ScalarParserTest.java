package dev.footfall.event.text;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.event.BadRecord;
import dev.footfall.value.ValueType;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In each table, the last column is the value that is read, or the code of the rejection. */
class ScalarParserTest {
  private static final ZoneId LONDON = ZoneId.of("Europe/London");
  private static final TimeFormat DEFAULT_TIMES = new DefaultTimes(LONDON);
  private static final Map<String, ValueType> TYPES =
      Map.of(
          "tinyint", ValueType.of(ValueType.Kind.TINYINT),
          "bigint", ValueType.BIGINT,
          "double", ValueType.DOUBLE,
          "money", ValueType.decimal(6, 2),
          "instant", ValueType.INSTANT,
          "local", ValueType.of(ValueType.Kind.TIMESTAMP, 0, 0),
          "date", ValueType.of(ValueType.Kind.DATE));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          UNSTATED | tinyint | -128                 | -128
          UNSTATED | tinyint | 128                  | wrong_type
          UNSTATED | bigint  | -9223372036854775808 | -9223372036854775808
          UNSTATED | bigint  | -9223372036854775809 | wrong_type
          UNSTATED | bigint  | +1.2e3               | 1200
          UNSTATED | bigint  | 1.51154E+12          | wrong_type
          UNSTATED | bigint  | 1,234,567            | 1234567
          UNSTATED | bigint  | 1,234                | wrong_type
          POINT    | bigint  | 1,234                | 1234
          POINT    | double  | 12,34                | wrong_type
          COMMA    | double  | 1,234                | 1.234
          COMMA    | double  | 1.234                | 1234.0
          COMMA    | double  | -1 234,5e1           | -12345.0
          COMMA    | double  | 1.5                  | wrong_type
          UNSTATED | double  | .5                   | 0.5
          UNSTATED | double  | 1e                   | wrong_type
          UNSTATED | double  | NaN                  | null
          UNSTATED | double  | '  '                 | null
          UNSTATED | money   | 0.005                | 0.01
          UNSTATED | money   | -0.025               | -0.03
          UNSTATED | money   | 9999.994             | 9999.99
          UNSTATED | money   | 9999.995             | wrong_type
          """)
  void readsNumbers(NumberSyntax syntax, String type, String text, String expected) {
    assertThat(read(syntax, DEFAULT_TIMES, type, text)).isEqualTo(expected);
  }

  /** London's clocks skipped 01:30 on 31 March 2024, and showed it twice on 27 October. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          instant | 2024-07-01 12:00                   | 2024-07-01T11:00:00Z
          instant | 2024-03-31 01:30:00                | 2024-03-31T01:30:00Z
          instant | 2024-10-27 01:30:00                | 2024-10-27T00:30:00Z
          instant | 2024-10-27T01:30:00+00:00          | 2024-10-27T01:30:00Z
          instant | 2024-07-01T12:00:00,5[Asia/Tokyo]  | 2024-07-01T03:00:00.500Z
          instant | 2023-02-29T00:00:00                | wrong_type
          instant | 99999999                           | implausible_time
          instant | 100000000                          | 1973-03-03T09:46:40Z
          instant | 99999999999                        | 5138-11-16T09:46:39Z
          instant | 100000000000                       | 1973-03-03T09:46:40Z
          instant | 1710028740123456                   | wrong_type
          local   | 2024-03-31 01:30:00.9              | 2024-03-31T01:30
          local   | 2024-03-31T01:30:00Z               | 2024-03-31T02:30
          date    | 2024-06-30T23:30:00Z               | 2024-07-01
          """)
  void readsTimesWithNoFormat(String type, String text, String expected) {
    assertThat(read(NumberSyntax.UNSTATED, DEFAULT_TIMES, type, text)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          epoch-seconds      | 86400.5             | 1970-01-02T00:00:00.500Z
          epoch-seconds      | 0                   | implausible_time
          epoch-millis       | 0                   | implausible_time
          epoch-millis       | 1710028740          | implausible_time
          epoch-millis       | 100000000000        | 1973-03-03T09:46:40Z
          epoch-micros       | 1710028740123456    | 2024-03-09T23:59:00.123Z
          epoch-nanos        | 1710028740123456789 | 2024-03-09T23:59:00.123Z
          d/M/yyyy           | 1/7/2024            | 2024-06-30T23:00:00Z
          d/M/yyyy           | 30/2/2024           | wrong_type
          d MMM yyyy h:mm a  | 1 JAN 2024 3:05 pm  | 2024-01-01T15:05:00Z
          yyyyMMddHHmmXX     | 202407011200-0230   | 2024-07-01T14:30:00Z
          """)
  void readsTimesInAStatedFormat(String format, String text, String expected) {
    TimeFormat times = EpochUnit.named(format).orElseGet(() -> new PatternTimes(format, LONDON));

    assertThat(read(NumberSyntax.UNSTATED, times, "instant", text)).isEqualTo(expected);
  }

  @Property(tries = 300, seed = "8")
  void readsTheIsoTimesThatTheJdkWrites(
      @ForAll @LongRange(max = 4_000_000_000L) long seconds,
      @ForAll @IntRange(max = 999_999_999) int nanos,
      @ForAll @IntRange(min = -48, max = 56) int quarterHours) {
    Instant instant = Instant.ofEpochSecond(seconds, nanos);
    ZoneOffset offset = ZoneOffset.ofTotalSeconds(quarterHours * 900);

    String text = DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(instant.atOffset(offset));

    assertThat(DEFAULT_TIMES.read(text)).isEqualTo(instant);
  }

  private static String read(NumberSyntax numbers, TimeFormat times, String type, String text) {
    try {
      return String.valueOf(
          new ScalarParser(numbers, times, LONDON).fromText(text, TYPES.get(type)));
    } catch (BadRecord e) {
      return e.rejection().reason().code();
    }
  }
}
