package dev.footfall.event.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.footfall.event.BadRecord;
import java.time.ZoneId;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimeFormatsTest {
  private static final ZoneId UTC = ZoneId.of("UTC");
  private static final String JAVA_DATE = "EEE MMM dd HH:mm:ss zzz yyyy";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Asia/Shanghai    | Mon Jan 15 20:00:00 CST 2024       | 2024-01-15T12:00:00Z
          America/Chicago  | Mon Jan 15 20:00:00 CST 2024       | 2024-01-16T02:00:00Z
          Asia/Kolkata     | Mon Jul 15 20:00:00 IST 2024       | 2024-07-15T14:30:00Z
          Europe/Dublin    | Mon Jul 15 20:00:00 IST 2024       | 2024-07-15T19:00:00Z
          Europe/London    | Mon Jul 15 20:00:00 BST 2024       | 2024-07-15T19:00:00Z
          America/New_York | Sun Nov 03 01:30:00 EDT 2024       | 2024-11-03T05:30:00Z
          America/New_York | Sun Nov 03 01:30:00 EST 2024       | 2024-11-03T06:30:00Z
          UTC              | Mon Jul 15 20:00:00 EST 2024       | 2024-07-16T01:00:00Z
          UTC              | Mon Jul 15 20:00:00 PDT 2024       | 2024-07-16T03:00:00Z
          UTC              | Mon Jul 15 20:00:00 CEST 2024      | 2024-07-15T18:00:00Z
          UTC              | Mon Jan 15 20:00:00 EET 2024       | 2024-01-15T18:00:00Z
          UTC              | Mon Jan 15 20:00:00 WAT 2024       | 2024-01-15T19:00:00Z
          UTC              | Mon Jan 15 20:00:00 MSK 2024       | 2024-01-15T17:00:00Z
          Asia/Shanghai    | Mon Jul 15 20:00:00 JST 2024       | 2024-07-15T11:00:00Z
          Asia/Shanghai    | Mon Jul 15 20:00:00 UTC 2024       | 2024-07-15T20:00:00Z
          Europe/London    | Mon Jul 15 20:00:00 GMT 2024       | 2024-07-15T20:00:00Z
          UTC              | Mon Jul 15 20:00:00 GMT+08:00 2024 | 2024-07-15T12:00:00Z
          UTC              | Mon Jul 15 20:00:00 Asia/Tokyo 2024 | 2024-07-15T11:00:00Z
          """)
  void anAbbreviationIsTheOwnZonesOrTheOnlyOne(String zone, String text, String instant) {
    assertThat(new PatternTimes(JAVA_DATE, ZoneId.of(zone)).read(text)).hasToString(instant);
  }

  @ParameterizedTest
  @ValueSource(strings = {"CST", "IST"})
  void anAbbreviationOfSeveralOtherZonesIsRefused(String zone) {
    assertThatThrownBy(
            () -> new PatternTimes(JAVA_DATE, UTC).read("Mon Jan 15 20:00:00 " + zone + " 2024"))
        .isInstanceOf(BadRecord.class)
        .hasMessageContainingAll(zone + ", which may mean", "table.local-time-zone");
    assertThatThrownBy(() -> new DefaultTimes(UTC).read("2024-01-15 20:00:00 " + zone))
        .hasMessageContaining("may mean");
  }

  @Test
  void anIsoTimeMayEndInAnAbbreviation() {
    TimeFormat times = new DefaultTimes(ZoneId.of("Asia/Shanghai"));

    assertThat(times.read("2024-01-15 20:00:00 CST")).hasToString("2024-01-15T12:00:00Z");
    assertThat(times.read("2024-07-15 20:00:00.5 EDT")).hasToString("2024-07-16T00:00:00.500Z");
    assertThat(times.read("2024-07-15 20:00:00CET")).hasToString("2024-07-15T19:00:00Z");
  }

  @ParameterizedTest
  @CsvSource({
    "yyyy-MM-dd HH:mm zzzz, 2024-07-15 10:00 East Africa Time, 2024-07-15T07:00:00Z",
    "yyyy-MM-dd zHH:mm, 2024-01-15 CST10:00, 2024-01-15T02:00:00Z",
    "yyyy-MM-dd HH:mm v, 2024-01-15 10:00 CST, 2024-01-15T02:00:00Z",
    "yyyy-MM-dd HH:mm z, 2024-01-15 10:00 EST5EDT, 2024-01-15T15:00:00Z"
  })
  void anAbbreviationIsToldFromOtherNamesOfZones(String pattern, String text, String instant) {
    assertThat(new PatternTimes(pattern, ZoneId.of("Asia/Shanghai")).read(text))
        .hasToString(instant);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          epoch-millis  | 1710028740          | epoch-seconds
          epoch-micros  | 1710028740123       | epoch-millis
          epoch-nanos   | 1710028740123456    | epoch-micros
          epoch-seconds | 1710028740123       | epoch-millis
          epoch-millis  | 1710028740123456789 | epoch-nanos
          """)
  void aTimeInAnotherUnitIsRefusedWithThatUnit(String stated, String text, String likely) {
    assertThatThrownBy(() -> EpochUnit.named(stated).orElseThrow().read(text))
        .hasMessageContaining("= '" + likely + "'");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          01/02/2024                      | 2024-02-01T00:00:00Z 2024-01-02T00:00:00Z
          1.2.24 7:05:09                  | 2024-02-01T07:05:09Z 2024-01-02T07:05:09Z
          25/12/2024 18:30                | 2024-12-25T18:30:00Z
          12/25/2024 6:30:15 PM           | 2024-12-25T18:30:15Z
          25-12-2024T18:30:15.250+01:00   | 2024-12-25T17:30:15.250Z
          25/Dec/2024:18:30:15 +0100      | 2024-12-25T17:30:15Z
          Wed, 25 Dec 2024 18:30:15 GMT   | 2024-12-25T18:30:15Z
          Wed Dec 25 18:30:15 JST 2024    | 2024-12-25T09:30:15Z
          December 25, 2024 at 6:30 PM    | 2024-12-25T18:30:00Z
          25-Dec-24 18:30                 | 2024-12-25T18:30:00Z
          2024-12-25 6:30:15 PM           | 2024-12-25T18:30:15Z
          """)
  void everySuggestedPatternReadsTheRejectedTime(String text, String instants) {
    List<String> read =
        suggestions(text).stream()
            .map(pattern -> new PatternTimes(pattern, UTC).read(text).toString())
            .toList();

    assertThat(String.join(" ", read)).isEqualTo(instants);
  }

  @ParameterizedTest
  @ValueSource(strings = {"soon", "31/31/2024", "2023-02-29", "{a}[", "it's 5"})
  void nothingIsSuggestedForTextThatIsNoTime(String text) {
    assertThat(suggestions(text)).isEmpty();
  }

  /** Takes the patterns from the message, in which they are SQL literals. */
  private static List<String> suggestions(String text) {
    String message =
        catchThrowableOfType(BadRecord.class, () -> new DefaultTimes(UTC).read(text)).getMessage();
    return Pattern.compile("(?:as in|(?<=') or) '((?:[^']|'')*)'")
        .matcher(message)
        .results()
        .map(match -> match.group(1).replace("''", "'"))
        .toList();
  }
}
