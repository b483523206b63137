package dev.footfall.pipeline.deadletter;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.store.meta.ReaderEpochs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ResendHistoryTest {
  private static final ReaderEpochs UPGRADED_AT_10 =
      ReaderEpochs.NONE.then(new ReaderEpochs.Start(0, "a")).then(new ReaderEpochs.Start(10, "b"));

  @Test
  void aRejectionStaysValidThroughAnUpgradeButNotForAnotherPipeline() {
    ResendHistory history = ResendHistory.parse("9:a");

    assertThat(history.isValidIn(UPGRADED_AT_10)).isTrue();
    assertThat(history.isValidIn(ReaderEpochs.NONE.then(new ReaderEpochs.Start(0, "other"))))
        .isFalse();
    assertThat(history.isValidIn(ReaderEpochs.NONE)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "-2, false, false",
    "4, false, false",
    "5, true, false",
    "12, true, false",
    "13, true, true"
  })
  void readingAnOffsetAgainInvalidatesEveryHistoryThatContainsIt(
      long from, boolean first, boolean second) {
    ReaderEpochs epochs = UPGRADED_AT_10.then(new ReaderEpochs.Start(from, "c"));

    assertThat(ResendHistory.parse("4:a").isValidIn(epochs)).isEqualTo(first);
    assertThat(ResendHistory.parse("4:a 12:b").isValidIn(epochs)).isEqualTo(second);
  }

  @Test
  void aCopyThatIsRejectedAgainKeepsItsOriginalOffset() {
    ResendHistory history = ResendHistory.parse("4:a").then(12, UPGRADED_AT_10);

    assertThat(history).hasToString("4:a 12:b");
    assertThat(history.firstOffset(20)).isEqualTo(4);
    assertThat(ResendHistory.NONE.firstOffset(20)).isEqualTo(20);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "4:", "x:a", "4:a ", "99999999999999999999:a"})
  void aMalformedHeaderGivesAnEmptyHistory(String text) {
    assertThat(ResendHistory.parse(text).isEmpty()).isTrue();
  }
}
