package dev.footfall.store.meta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class NumberedTopicTest {
  private static final NumberedTopic FIRST = new NumberedTopic("log", 0, "shop", "id");

  @Test
  void aKnownTopicKeepsItsNumberEvenIfAnIdIsUnknown() {
    NumberedTopic withNoId = new NumberedTopic("log", 0, "shop", "");

    assertThat(NumberedTopic.among(List.of(FIRST), "log", "shop", "id")).isEqualTo(FIRST);
    assertThat(NumberedTopic.among(List.of(FIRST), "log", "shop", "")).isEqualTo(FIRST);
    assertThat(NumberedTopic.among(List.of(withNoId), "log", "shop", "id")).isEqualTo(withNoId);
  }

  @Test
  void aRecreatedTopicOrOneOfAnotherLogGetsANewNumber() {
    assertThat(NumberedTopic.among(List.of(FIRST), "log", "shop", "new id").number()).isPositive();
    assertThat(NumberedTopic.among(List.of(FIRST), "other log", "shop", "id").number())
        .isPositive();
  }

  @Test
  void processesThatKnowDifferentTopicsAgreeOnANewOne() {
    NumberedTopic other = NumberedTopic.among(List.of(FIRST), "log", "eu", "1");

    assertThat(NumberedTopic.among(List.of(FIRST, other), "log", "us", "2"))
        .isEqualTo(NumberedTopic.among(List.of(FIRST), "log", "us", "2"));
  }

  /** "Aa" and "BB" have one hash code. */
  @Test
  void topicsWhoseHashesCollideGetDifferentNumbers() {
    NumberedTopic one = NumberedTopic.among(List.of(), "log", "Aa", "");

    assertThat(NumberedTopic.among(List.of(one), "log", "BB", "").number())
        .isEqualTo(one.number() + 1);
  }

  @Test
  void partitionsOfDifferentTopicsNeverShareANumber() {
    NumberedTopic last = new NumberedTopic("log", 99_999, "eu", "");

    assertThat(FIRST.inLog(7)).isEqualTo(7);
    assertThat(last.inLog(9_999)).isEqualTo(999_999_999);
    assertThat(last.inKafka(999_999_999)).isEqualTo(9_999);
    assertThatThrownBy(() -> FIRST.inLog(10_000))
        .hasMessageContaining("shop has more than 10,000 partitions");
  }
}
