package dev.footfall.schema;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SubscriptionTest {
  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          shop, shop, true
          shop, shop2, false
          shop.eu, shop-eu, false
          eu;us, us, true
          eu;us, eu;us, false
          /shop-.*/, shop-eu, true
          /shop/, shop-eu, false
          /eu|us/, us, true
          /.*/, __consumer_offsets, false
          /shop.*/, shop.dead-letters, false
          /eu|shop.*/, shop.resent, false
          /.*/, shop.erasures, false
          shop.dead-letters, shop.dead-letters, true
          """)
  void kafkaIsGivenAnExpressionForTheSameTopics(String text, String topic, boolean expected) {
    Subscription subscription = new Subscription(text);

    assertThat(subscription.matches(topic)).isEqualTo(expected);
    assertThat(topic.matches(subscription.regex())).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          eu;us, us;asia, true
          eu;us, asia, false
          /shop-.*/, asia;shop-eu, true
          /shop-.*/, shop, false
          /shop-.*/, /shop-.*/, true
          /shop-.*/, /sale-.*/, false
          """)
  void twoOverlapIfTheyAreKnownToShareATopic(String one, String other, boolean expected) {
    assertThat(Subscription.overlap(one, other)).isEqualTo(expected);
    assertThat(Subscription.overlap(other, one)).isEqualTo(expected);
  }
}
