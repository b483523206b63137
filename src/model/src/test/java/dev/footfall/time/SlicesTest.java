package dev.footfall.time;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.time.Slices.Slice;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import org.junit.jupiter.api.Test;

class SlicesTest {
  private static final long HOUR = 3_600_000;
  private static final Step HOURS = new Step.Fixed(HOUR);
  private static final Step DAYS = Step.of(24 * HOUR, ZoneId.of("Europe/London"));

  @Test
  void daysFollowAClockChangeAndTheNewestEndsAtTheAsOfTime() {
    TimeWindow window = new TimeWindow(List.of(new Bound(24 * HOUR, DAYS, false)), List.of());

    assertThat(Slices.of(window, at("04-01T12:00"), 9).orElseThrow().oldest())
        .containsExactly(
            new Slice(at("03-31T00:00"), at("03-31T23:00"), at("04-01T23:00")),
            new Slice(at("03-31T23:00"), at("04-01T12:00"), at("04-02T23:00")));
  }

  @Test
  void theTighterBoundGivesTheStepAndAnUpperBoundTheEnd() {
    TimeWindow window =
        new TimeWindow(
            List.of(new Bound(48 * HOUR, DAYS, false), new Bound(5 * HOUR, HOURS, true)),
            List.of(new Bound(2 * HOUR, HOURS, true)));

    assertThat(Slices.of(window, at("01-10T12:30"), 1))
        .contains(
            new Slices(
                HOURS,
                3,
                List.of(
                    new Slice(at("01-10T07:00") + 1, at("01-10T08:00") + 1, at("01-10T13:00")))));
  }

  @Test
  void aWindowWithAnExactStartOrNoneHasNoSlices() {
    TimeWindow exact = new TimeWindow(List.of(new Bound(HOUR, Step.exact(), false)), List.of());

    assertThat(Slices.of(exact, at("01-10T12:30"), 1)).isEmpty();
    assertThat(Slices.of(TimeWindow.LIFETIME, at("01-10T12:30"), 1)).isEmpty();
  }

  private static long at(String time) {
    return Instant.parse("2024-" + time + ":00Z").toEpochMilli();
  }
}
