package dev.footfall.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Checks windows and steps around clock changes. In 2024, London's clocks went forward on 31 March
 * and back on 27 October. São Paulo had no midnight on 4 November 2018, and Apia skipped 30
 * December 2011.
 */
class TimeWindowTest {
  private static final ZoneId LONDON = ZoneId.of("Europe/London");
  private static final long HOUR = 3_600_000;
  private static final long DAY = 24 * HOUR;

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          Europe/London,       2024-03-31T12:00+01:00, 2024-03-31T00:00Z,      PT23H
          Europe/London,       2024-10-27T23:30Z,      2024-10-27T00:00+01:00, PT25H
          Australia/Lord_Howe, 2024-10-06T12:00+11:00, 2024-10-06T00:00+10:30, PT23H30M
          America/Sao_Paulo,   2018-11-04T01:00-02:00, 2018-11-04T01:00-02:00, PT23H
          Pacific/Apia,        2011-12-29T23:59-10:00, 2011-12-29T00:00-10:00, PT24H
          Pacific/Apia,        2011-12-31T00:00+14:00, 2011-12-31T00:00+14:00, PT24H
          """)
  void aStepOfOneDayFollowsTheLocalCalendar(
      ZoneId zone, String instant, String dayStart, Duration dayLength) {
    Step days = Step.of(DAY, zone);

    assertThat(days.floor(at(instant))).isEqualTo(at(dayStart));
    assertThat(days.next(at(instant))).isEqualTo(at(dayStart) + dayLength.toMillis());
  }

  @Test
  void shorterStepsAreCountedFromTheEpochInEveryZone() {
    Step hours = Step.of(HOUR, ZoneId.of("Asia/Kolkata"));

    assertThat(hours.floor(at("2024-05-01T10:15+05:30"))).isEqualTo(at("2024-05-01T09:30+05:30"));
    assertThat(hours.floor(-1)).isEqualTo(-HOUR);
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          # length, step, as-of time, start of the window
          1d,  1d,  2024-04-01T00:30+01:00, 2024-03-31T00:00Z
          24h, 1h,  2024-04-01T00:30+01:00, 2024-03-30T23:00Z
          24h, 1ms, 2024-04-01T00:30+01:00, 2024-03-30T23:30Z
          0d,  1d,  2024-10-27T23:30Z,      2024-10-27T00:00+01:00
          7d,  1d,  2024-10-28T00:00Z,      2024-10-21T00:00+01:00
          50m, 15m, 2024-10-27T01:10Z,      2024-10-27T01:15+01:00
          """)
  void aWindowStartsAtTheStepThatHoldsItsEdge(
      String length, String step, String asOf, String start) {
    assertThat(since(length, step, false).start(at(asOf))).isEqualTo(at(start));
    assertThat(since(length, step, true).start(at(asOf))).isEqualTo(at(start) + 1);
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          # length, step, whether the bound is >, event time, time at which the event expires
          1d,  1d,  false, 2024-03-30T12:00Z, 2024-04-01T00:00+01:00
          1d,  1d,  false, 2024-03-30T00:00Z, 2024-04-01T00:00+01:00
          1d,  1d,  true,  2024-03-30T00:00Z, 2024-03-31T00:00Z
          24h, 1h,  false, 2024-03-30T12:10Z, 2024-03-31T14:00+01:00
          1h,  1ms, false, 2024-10-27T00:30Z, 2024-10-27T01:30:00.001Z
          1h,  1ms, true,  2024-10-27T00:30Z, 2024-10-27T01:30Z
          """)
  void anEventExpiresWhenTheLowerEdgePassesIt(
      String length, String step, boolean after, String event, String expiry) {
    assertThat(since(length, step, after).leaves(at(event))).isEqualTo(at(expiry));
  }

  @Test
  void anEventEntersYesterdaysWindowAtTheNextMidnight() {
    TimeWindow yesterday =
        new TimeWindow(List.of(ago("1d", "1d", false)), List.of(ago("0d", "1d", false)));
    long event = at("2024-10-27T00:30+01:00");

    assertThat(yesterday.enters(event)).isEqualTo(at("2024-10-28T00:00Z"));
    assertThat(yesterday.end(at("2024-10-28T09:00Z"))).isEqualTo(at("2024-10-28T00:00Z"));
    assertThat(yesterday.leaves(event)).isEqualTo(at("2024-10-29T00:00Z"));
  }

  @Test
  void aSliceStartsAtTheLatestStepOfAnyBound() {
    TimeWindow window =
        new TimeWindow(List.of(ago("7d", "1d", false)), List.of(ago("0d", "6h", false)));

    assertThat(window.slice(at("2024-06-01T22:59Z"))).isEqualTo(at("2024-06-01T18:00Z"));
    assertThat(window.slice(at("2024-06-01T23:30Z"))).isEqualTo(at("2024-06-02T00:00+01:00"));
  }

  @Test
  void equalWindowsHaveOneCanonicalText() {
    Bound week = ago("168h", "1d", false);
    Bound now = ago("0d", "1ms", false);

    assertThat(
            new TimeWindow(List.of(week, ago("90m", "1ms", true), week), List.of(now)).forEvents())
        .extracting(TimeWindow::canonical)
        .isEqualTo("> AGO('90m') AND >= AGO('7d', '1d')");
    assertThat(new TimeWindow(List.of(), List.of(now)).forEvents().canonical())
        .isEqualTo("lifetime");
  }

  @ParameterizedTest
  @CsvSource({
    "1d, 7m, does not divide a day",
    "36h, 1d, whole days",
    "1M, 1h, is not a length",
    "36501d, 1d, is longer than"
  })
  void invalidLengthsAndStepsAreRefused(String length, String step, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ago(length, step, false))
        .withMessageContaining(message);
  }

  private static TimeWindow since(String length, String step, boolean after) {
    return new TimeWindow(List.of(ago(length, step, after)), List.of());
  }

  private static Bound ago(String length, String step, boolean after) {
    return new Bound(Durations.parse(length), Step.of(Durations.parse(step), LONDON), after);
  }

  private static long at(String time) {
    return OffsetDateTime.parse(time).toInstant().toEpochMilli();
  }
}
