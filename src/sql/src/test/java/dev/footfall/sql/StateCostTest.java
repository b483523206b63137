package dev.footfall.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.feature.View;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StateCostTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SUM(price) | TRUE                                              | 1 slice
          SUM(price) | event_time >= TODAY()                             | 1 slice
          SUM(price) | event_time >= AGO('7d', '1h')                     | up to 169 slices
          SUM(price) | event_time >= AGO('90m', '1h')                    | up to 3 slices
          SUM(price) | event_time >= AGO('1d', '1d') AND event_time < TODAY() | up to 2 slices
          SUM(price) | event_time >= AGO('2h', '1h') AND event_time < AGO('1h', '30m') | up to 6 slices
          SUM(price) | event_time < TODAY()                              | up to 2 slices
          SUM(price) | event_time >= AGO('24h')                          | grows with events
          COUNT(DISTINCT item) | TRUE                      | 1 slice, grows with distinct values
          """)
  void countsTheSlicesThatAKeyCanHold(String call, String filter, String cost) {
    View view = Shop.byUser(call + " FILTER (WHERE " + filter + ") AS f");

    assertThat(StateCost.describe(view.measures().get(0), view)).isEqualTo(cost);
  }
}
