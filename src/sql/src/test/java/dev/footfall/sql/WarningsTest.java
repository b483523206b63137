package dev.footfall.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.config.Settings;
import dev.footfall.event.EventRow;
import dev.footfall.event.RawRecord;
import dev.footfall.feature.Definitions;
import dev.footfall.format.EventDecoder;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tests what is pointed out about SQL that is valid, but is probably not what was meant. */
class WarningsTest {

  @Test
  void aTimeThatLosesItsFractionIsPointedOut() {
    String columns =
        "item STRING, a TIME, b TIME(0), c TIMESTAMP(3),\nd TIME(3),\ne ROW<f ARRAY<time (2)>>";
    Definitions definitions =
        Shop.compile(
            Shop.TABLE.replace("item STRING", columns)
                + """
                CREATE VIEW v AS SELECT user_id, MAX(d) AS latest FROM events GROUP BY user_id;
                CREATE TABLE sent (g TIME(3)) WITH ('connector' = 'footfall-request');
                """);

    assertThat(definitions.view("v").schema().features().get(0).type()).hasToString("TIME(0)");
    assertThat(definitions.warnings())
        .map(warning -> warning.split(" keeps only whole seconds", 2)[0])
        .containsExactly(
            "features.sql:2: a TIME in the column d",
            "features.sql:3: a TIME in the column e",
            "features.sql:5: a TIME in the column g");
  }

  @Test
  void aDivisionOfWholeNumbersIsPointedOutWithItsLine() {
    Definitions definitions =
        Shop.compile(
            Shop.TABLE.replace("item STRING", "item STRING, half AS quantity / 2")
                + """
                CREATE VIEW v AS SELECT user_id,
                  COUNT(item) / COUNT(*) AS a,
                  CAST(SUM(quantity) / 7 AS DOUBLE) AS b,
                  SUM(price) / COUNT(*) + CAST(COUNT(*) AS DOUBLE) / 7 AS c,
                  MAX(TRUNCATE(quantity / 10) + FLOOR(quantity / 20)) AS d,
                  COUNT(*) FILTER (WHERE CEIL(quantity / 10) > 1) AS e
                FROM events GROUP BY user_id
                """);

    assertThat(definitions.warnings())
        .allMatch(warning -> warning.contains("division of whole numbers"))
        .map(warning -> warning.split(":", 3)[1])
        .containsExactly("1", "3", "4", "7");
  }

  @Test
  void aConditionThatNoEventMeetsIsPointedOutWithTheValuesThatItSaw() {
    Definitions definitions =
        Shop.compile(
            Shop.TABLE
                + """
                CREATE VIEW v AS SELECT user_id,
                  COUNT(*) FILTER (WHERE event_type = 'purchase' AND event_time >= AGO('1h')) AS a,
                  SUM(price) FILTER (WHERE event_type = 'purchase') AS b,
                  COUNT(*) FILTER (WHERE event_type = 'buy') AS c,
                  COUNT(*) FILTER (WHERE quantity < 0 OR item = '') AS d
                FROM events WHERE user_id <> 'bot' GROUP BY user_id
                """);
    UnmatchedFilters filters =
        new UnmatchedFilters(
            definitions.onlyTable(),
            definitions.view("v"),
            definitions.view("v").branches().get(0),
            getClass().getClassLoader());
    assertThat(UnmatchedFilters.warnings(List.of(filters))).isEmpty();

    EventDecoder decoder =
        new EventDecoder(definitions.onlyTable(), Settings.DEFAULTS, getClass().getClassLoader());
    filters.add(event(decoder, "bot", "purchase", "null", -1));
    assertThat(UnmatchedFilters.warnings(List.of(filters)))
        .containsExactly(
            "no event matched user_id <> 'bot', the WHERE of v. user_id was 'bot' (1).");

    for (int i = 0; i < 3_000; i++) {
      String type = List.of("buy", "pv", "pv\\u001b").get(Math.min(i % 4, 2));
      filters.add(event(decoder, "u", type, i % 2 == 0 ? "null" : "\"i" + i + "\"", i));
    }
    assertThat(UnmatchedFilters.warnings(List.of(filters)))
        .satisfiesExactly(
            warning ->
                assertThat(warning)
                    .isEqualTo(
                        "no event matched event_type = 'purchase', the filter of stat:a, stat:b."
                            + " event_type was 'pv\\u001B' (1,500), 'buy' (750), 'pv' (750)."),
            warning ->
                assertThat(warning)
                    .contains("stat:d. item was NULL (1,500), 'i1' (1), ")
                    .endsWith("'i17' (1) and others. quantity was from 0 to 2999."));
  }

  private static EventRow event(
      EventDecoder decoder, String user, String type, String item, int quantity) {
    String json =
        """
        {"user_id":"%s","event_type":"%s","event_time":"2024-01-01T00:00:00Z","item":%s,"quantity":%d}"""
            .formatted(user, type, item, quantity);
    return (EventRow)
        decoder.decode(RawRecord.of(json.getBytes(UTF_8)), System.currentTimeMillis());
  }
}
