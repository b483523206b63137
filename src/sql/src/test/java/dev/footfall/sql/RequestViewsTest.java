package dev.footfall.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.footfall.testing.FeatureDriver;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** The expected values are worked by hand. The driver's clock is 00:30 on 2 July in London. */
class RequestViewsTest {
  private static final String VIEWS =
      """
      CREATE FUNCTION shout AS 'dev.footfall.sql.JoinsTest$Shout';
      CREATE VIEW everything AS SELECT * FROM req LEFT JOIN users USING (user_id);
      CREATE VIEW pair AS SELECT p.*, r.total FROM req r LEFT JOIN pairs p ON r.item = p.item AND p.user_id = LOWER(r.user_id);
      CREATE VIEW family AS
      SELECT p.item, p.item IS NULL AS absent, p.doubled, q.list AS parent_list, x.n AS at_list, fixed.n AS anns
      FROM req r LEFT JOIN product p ON p.item = r.item LEFT JOIN product q ON q.item = p.parent
      LEFT JOIN prices x ON x.price = p.list LEFT JOIN users fixed ON fixed.user_id = 'ann';
      CREATE VIEW chained AS SELECT user_id, item, u.n, p.n AS of_item, list
      FROM req LEFT JOIN users u USING (user_id) LEFT JOIN pairs p USING (user_id, item) LEFT JOIN product USING (item);
      CREATE VIEW by_total AS SELECT price, n FROM req LEFT JOIN prices ON price = total;
      CREATE VIEW clock AS
      SELECT NOW() AS a, CURRENT_TIMESTAMP AS b, LOCALTIMESTAMP AS c, CURRENT_DATE AS d, LOCALTIME AS e, TODAY() AS f,
        AGO('2h', '1h') AS g, AGO('100d', '1d') AS h, u.last_at >= AGO('31m') AS i, EXTRACT(EPOCH FROM NOW()) AS j
      FROM req r LEFT JOIN users u ON u.user_id = r.user_id;
      CREATE TEMPORARY VIEW shares (who, share) AS SELECT user_id, total / spend FROM everything;
      CREATE VIEW layered AS
      WITH big AS (SELECT s.*, share > 1 AS big FROM (SELECT * FROM shares) s)
      SELECT big, shout(who) AS who, u.`model:recent` FROM big LEFT JOIN users u ON u.user_id = big.who;
      CREATE TABLE basket (id INT NOT NULL, sizes ARRAY<INT>, tags MAP<INT, STRING>, place ROW<city STRING, floors INT>,
        square AS id * id, asked AS NOW()) WITH ('connector' = 'footfall-request');
      CREATE VIEW parts AS SELECT sizes[2] AS second_size, tags[7] AS tag, b.place.city, place, square / 2 AS half, square, asked,
        1.0 / (id - 100000) AS broken FROM basket b;
      CREATE TABLE point (city STRING, a DOUBLE, b DECIMAL(6, 3)) WITH ('connector' = 'footfall-request');
      CREATE VIEW scores AS SELECT PREDICT('@tensor.onnx', a, b) AS tensor, 1 - predict('@mixed.onnx', city, a) AS not_mixed,
        PREDICT('@boosted.onnx', PREDICT('@tensor.onnx', a, b), b) AS stacked FROM point;
      CREATE VIEW boosted AS SELECT PREDICT('@boosted.onnx', a, b) AS score FROM point;
      """;

  private static final FeatureDriver DRIVER =
      FeatureDriver.ofText(Checkout.STORED + VIEWS.replace("@", PredictTest.MODELS + "/"))
          .send("product", "1,2,10.00\n2,,4.50\n3,1,1.00")
          .send(
              "buys",
              "ann,2024-06-01 10:00,1,10\nann,2024-07-02 00:00,1,10\nbob,2024-06-02 10:00,2,4.5")
          .sendTombstone("product", "3")
          .advanceTo("2024-07-02 00:30");

  private static final Instant NOW = Instant.parse("2024-07-01T23:30:00Z");

  @Test
  void columnsAreNamedAndOrderedAsWritten() {
    assertThat(DRIVER.request("everything", Map.of("user_id", "ann", "item", 1, "total", 5)))
        .containsExactly(
            Map.entry("user_id", "ann"),
            Map.entry("item", 1L),
            Map.entry("total", 5.0),
            Map.entry("n", 2L),
            Map.entry("spend", new BigDecimal("20.00")),
            Map.entry("last_at", Instant.parse("2024-07-01T23:00:00Z")),
            Map.entry("model:recent", 1L),
            Map.entry("shout", "ANN"));
  }

  @Test
  void aKeyWithNoRowHasTheValuesOverNoEventsAndANullKeyHasNulls() {
    assertThat(values("everything", Map.of("user_id", "cy")))
        .containsExactly("cy", null, null, 0L, null, null, 0L, "CY");
    assertThat(values("everything", Map.of())).hasSize(8).containsOnlyNulls();
  }

  @Test
  void aViewsKeyColumnsAreTheKeyThatWasLookedUp() {
    List<Map<String, Object>> rows =
        List.of(Map.of("item", 1), Map.of("item", "2"), Map.of(), Map.of("item", 1L << 40));

    assertThat(DRIVER.request("pair", Map.of("user_id", "Ann", "total", 1), rows))
        .map(row -> row.values().toString())
        .containsExactly(
            "[ann, 1, 2, 1.0]",
            "[ann, 2, 0, 1.0]",
            "[null, null, null, 1.0]",
            "[null, null, null, 1.0]");
  }

  @Test
  void aKeyMayComeFromAnEarlierJoinAndAKeyedTableWithNoRowIsAllNull() {
    assertThat(values("family", Map.of("item", 1)))
        .containsExactly(1, false, new BigDecimal("20.00"), new BigDecimal("4.50"), 2L, 2L);
    // One purchase at 4.50 does not meet the view's HAVING.
    assertThat(values("family", Map.of("item", 2)))
        .containsExactly(2, false, new BigDecimal("9.00"), null, null, 2L);
    assertThat(values("family", Map.of("item", 3)))
        .containsExactly(null, true, null, null, null, 2L);
    assertThat(values("family", Map.of("item", 4)))
        .containsExactly(null, true, null, null, null, 2L);
  }

  @Test
  void severalJoinsMayUseTheSameColumn() {
    assertThat(values("chained", Map.of("user_id", "ann", "item", 2)))
        .containsExactly("ann", 2L, 2L, 0L, new BigDecimal("4.50"));
  }

  @Test
  void aNumberFindsTheKeyThatEqualsIt() {
    assertThat(values("by_total", Map.of("total", 10)))
        .containsExactly(new BigDecimal("10.00"), 2L);
    assertThat(values("by_total", Map.of("total", 10.001))).containsExactly(null, null);
  }

  @Test
  void theClockIsReadInTheFilesZone() {
    assertThat(values("clock", Map.of("user_id", "ann")))
        .containsExactly(
            NOW,
            NOW,
            LocalDateTime.parse("2024-07-02T00:30"),
            LocalDate.parse("2024-07-02"),
            LocalTime.parse("00:30"),
            Instant.parse("2024-07-01T23:00:00Z"),
            Instant.parse("2024-07-01T21:00:00Z"),
            Instant.parse("2024-03-24T00:00:00Z"),
            true,
            NOW.getEpochSecond());
  }

  @Test
  void aViewBuildsOnOtherViewsAndSubqueries() {
    assertThat(values("layered", Map.of("user_id", "ann", "total", 30)))
        .containsExactly(true, "ann!", 1L);
    assertThat(values("layered", Map.of("user_id", "bob", "total", 4)))
        .containsExactly(false, "bob!", 0L);
  }

  @Test
  void aRequestHasCollectionsAndComputedColumnsAndAFailedOutputIsNull() {
    Map<String, Object> row =
        Map.of(
            "id",
            50_000,
            "sizes",
            new int[] {3, 4},
            "tags",
            Map.of(7, "new"),
            "place",
            Map.of("city", "Ely"));

    // The square is too large for an INT, and its half is not.
    assertThat(values("parts", row))
        .startsWith(4, "new", "Ely", Arrays.asList("Ely", null), 1_250_000_000, null, NOW)
        .last()
        .isNotNull();
    assertThat(DRIVER.request("parts", Map.of("id", 100_000))).containsEntry("broken", null);
  }

  @Test
  void scoresEqualPythonsOwn() throws IOException {
    List<String[]> lines =
        Files.readAllLines(PredictTest.MODELS.resolve("predictions.csv")).stream()
            .map(line -> line.split(",", -1))
            .toList();
    List<String> names = List.of(lines.get(0));
    List<Map<String, String>> rows =
        lines.stream()
            .skip(1)
            .map(cells -> Map.of("city", cells[0], "a", cells[1], "b", cells[2]))
            .toList();

    List<Map<String, @Nullable Object>> answers = DRIVER.request("scores", Map.of(), rows);

    assertThat(answers).hasSize(30);
    for (int i = 0; i < rows.size(); i++) {
      String[] python = lines.get(i + 1);
      Double tensor = (Double) answers.get(i).get("tensor");
      assertThat(tensor)
          .isCloseTo(Double.parseDouble(python[names.indexOf("tensor")]), within(1e-5));
      assertThat((Double) answers.get(i).get("not_mixed"))
          .isCloseTo(1 - Double.parseDouble(python[names.indexOf("mixed")]), within(1e-5));
      assertThat(answers.get(i).get("stacked"))
          .isNotNull()
          .isEqualTo(
              DRIVER
                  .request("boosted", Map.of("a", String.valueOf(tensor), "b", python[2]))
                  .get("score"));
    }
  }

  @Test
  void theDriverRefusesWhatTheServerWould() {
    assertThatThrownBy(() -> DRIVER.request("parts", Map.of()))
        .hasMessageContainingAll("id", "NOT NULL");
    assertThatThrownBy(() -> DRIVER.request("pair", Map.of("itme", 1)))
        .hasMessageContaining("takes no such column");
    assertThatThrownBy(() -> DRIVER.request("shares", Map.of()))
        .hasMessageStartingWith(
            "There is no request view 'shares'. The file has: everything, pair,");
    assertThatThrownBy(() -> DRIVER.features("pair", "ann"))
        .hasMessageStartingWith("pair is a request view");
  }

  private static List<@Nullable Object> values(String view, Map<String, ?> row) {
    return new ArrayList<>(DRIVER.request(view, row).values());
  }
}
