package dev.footfall.pipeline.topic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.store.Readings;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TrailTest {
  private static final Readings UPGRADED_AT_10 =
      Readings.NONE.then(new Readings.Start(0, "a")).then(new Readings.Start(10, "b"));

  @Test
  void aRejectionStandsThroughAnUpgradeButNotForAnotherPipeline() {
    Trail trail = Trail.parse("9:a");

    assertThat(trail.standsIn(UPGRADED_AT_10)).isTrue();
    assertThat(trail.standsIn(Readings.NONE.then(new Readings.Start(0, "other")))).isFalse();
    assertThat(trail.standsIn(Readings.NONE)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "-2, false, false",
    "4, false, false",
    "5, true, false",
    "12, true, false",
    "13, true, true"
  })
  void readingAnOffsetAgainVoidsEveryTrailThroughIt(long from, boolean first, boolean second) {
    Readings readings = UPGRADED_AT_10.then(new Readings.Start(from, "c"));

    assertThat(Trail.parse("4:a").standsIn(readings)).isEqualTo(first);
    assertThat(Trail.parse("4:a 12:b").standsIn(readings)).isEqualTo(second);
  }

  @Test
  void aCopyThatIsRejectedAgainKeepsItsOriginal() {
    Trail trail = Trail.parse("4:a").then(12, UPGRADED_AT_10);

    assertThat(trail).hasToString("4:a 12:b");
    assertThat(trail.firstOffset(20)).isEqualTo(4);
    assertThat(Trail.NONE.firstOffset(20)).isEqualTo(20);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "4:", "x:a", "4:a ", "99999999999999999999:a"})
  void aHeaderThatIsNoTrailMakesNoCopy(String text) {
    assertThat(Trail.parse(text).isEmpty()).isTrue();
  }
}
