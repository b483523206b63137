package dev.footfall.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.local.Installation;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Tests each shipped definitions file with {@link FeatureDriver}, as a user would. */
class ExamplesTest {
  @Test
  void anOrderLeavesTheDefaultWindowAfterThirtyDays() {
    FeatureDriver driver = driver("features.sql");
    driver.send(
        json("{'user_id':'ann','event_type':'buy','event_time':'2024-03-01 10:00','price':20}"));

    driver.advanceTo("2024-03-31 23:59");
    assertThat(driver.features("user_profile", "ann")).containsEntry("stat:order_cnt_30d", 1L);
    driver.advanceTo("2024-04-01");
    assertThat(driver.features("user_profile", "ann"))
        .containsEntry("stat:order_cnt_30d", 0L)
        .containsEntry("stat:avg_price_90d", 20.0);
    assertThatThrownBy(() -> driver.advanceTo("2024-01-01")).hasMessageContaining("cannot go back");
    assertThatThrownBy(() -> driver.send("{}")).hasMessageStartingWith("Rejected as missing_value");
  }

  @Test
  void theDemoHasTheDefaultFeaturesAndRanksAProductOfTheCurrentCategoryFirst() throws IOException {
    Path folder = Installation.find().sqlFolder();
    String defaults = Files.readString(folder.resolve("features.sql"));
    assertThat(folder.resolve("demo.sql"))
        .content()
        .contains(defaults.substring(defaults.indexOf("CREATE")));

    FeatureDriver driver = driver("demo.sql");
    driver.send(
        json(
            """
            {'user_id':'a','event_type':'pv','event_time':'2024-05-01 20:00','product_id':'pan','category_id':'cook'}
            {'user_id':'a','event_type':'pv','event_time':'2024-05-02 09:00','product_id':'hat','category_id':'wear'}"""));
    List<Double> scores =
        driver
            .request(
                "ranking",
                Map.of("user_id", "a"),
                Stream.of("hat", "pan", "new").map(id -> Map.of("product_id", id)).toList())
            .stream()
            .map(row -> (Double) row.get("score"))
            .toList();

    assertThat(scores.get(0)).isGreaterThan(scores.get(1)).isGreaterThan(scores.get(2));
  }

  @Test
  void recommendation() {
    FeatureDriver driver = driver("examples/recommendation.sql");
    driver.send(
        json(
            """
            {'user_id':'a','event_type':'buy','event_time':'2024-05-02 09:10','product_id':'hat','category_id':'wear'}
            {'user_id':'a','event_type':'pv','event_time':'2024-05-01 20:00','product_id':'pan','category_id':'cook'}
            {'user_id':'a','event_type':'pv','event_time':'2024-05-02 09:00','product_id':'hat','category_id':'wear'}
            """));

    assertThat(driver.features("user_profile", "a"))
        .isEqualTo(
            Map.of(
                "stat:recent_actions",
                List.of(List.of("hat", "buy"), List.of("hat", "pv"), List.of("pan", "pv")),
                "stat:top_categories_30d",
                List.of("wear", "cook"),
                "stat:sessions_7d",
                2L,
                "stat:events_yesterday",
                1L));
    assertThat(driver.features("product_profile", "hat")).containsEntry("model:conversion_1h", 0.1);
    driver.advance(Duration.ofDays(3));
    assertThat(driver.features("user_category_profile", "a", "wear"))
        .containsEntry("stat:affinity", 4.5);
  }

  @Test
  void risk() {
    FeatureDriver driver = driver("examples/risk.sql");
    driver.send(
        json(
            """
            {'id':'1','user':{'id':'a','device':'d'},'type':'payment','at':'2024-06-01 10:00','amount':80,'country':'GB'}
            {'id':'1','user':{'id':'a','device':'d'},'type':'payment','at':'2024-06-01 10:00','amount':80,'country':'GB'}
            {'id':'2','user':{'id':'a','device':'d'},'type':'refund','at':'2024-06-01 11:00','amount':30.5,'country':'GB'}
            {'id':'3','user':{'id':'a'},'type':'declined','at':'2024-06-01 11:55','amount':900,'country':'FR'}
            {'id':'4','user':{'id':'b','device':'d'},'type':'payment','at':'2024-06-01 12:00','amount':5}
            """));

    assertThat(driver.features("payer_profile", "a"))
        .isEqualTo(
            Map.of(
                "stat:net_30d",
                new BigDecimal("49.50"),
                "stat:declines_10m",
                1L,
                "stat:countries_24h",
                Map.of("GB", 2L, "FR", 1L),
                "stat:usual_amount_90d",
                80.0,
                "stat:first_seen_at",
                Instant.parse("2024-06-01T09:00:00Z")));
    assertThat(driver.features("device_profile", "d")).containsEntry("stat:is_shared", true);
    assertThat(driver.features("device_profile", "unknown")).containsEntry("stat:users_24h", 0L);
  }

  @Test
  void iot() {
    FeatureDriver driver = driver("examples/iot.sql");
    driver.send(
        """
        pump,2024-01-01 08:00,ok,40
        pump,2024-01-01 08:01,ok,50
        pump,2024-01-01 08:02,fault,-127
        """);

    assertThat(driver.features("device_status", "pump"))
        .isEqualTo(
            Map.of(
                "stat:is_online",
                true,
                "base:state",
                "fault",
                "stat:faults_today",
                1L,
                "stat:mean_celsius_1h",
                45.0,
                "stat:spread_celsius_1h",
                5.0));
    driver.advance(Duration.ofMinutes(5));
    assertThat(driver.features("device_status", "pump")).containsEntry("stat:is_online", false);
  }

  @Test
  void anOrderOfTheDatabaseCountsAsItIsNow() {
    FeatureDriver driver = driver("examples/database.sql");
    String order =
        "{'order_id':%d,'user_id':'%s','status':'%s','total':'%s','created_at':'2024-06-01T09:00:00Z'}";
    driver.send("orders", change("c", "10:00", order.formatted(1, "a", "paid", "80.00")));
    driver.send("orders", change("c", "10:01", order.formatted(2, "a", "paid", "19.50")));
    driver.send("orders", change("c", "10:02", order.formatted(3, "a", "new", "5.00")));
    assertThat(driver.features("user_orders", "a").values())
        .containsExactly(1L, new BigDecimal("99.50"), new BigDecimal("80.00"));

    driver.send("orders", change("u", "11:00", order.formatted(1, "a", "refunded", "80.00")));
    driver.send("orders", change("u", "11:01", order.formatted(3, "b", "new", "5.00")));
    assertThat(driver.features("user_orders", "a").values())
        .containsExactly(0L, new BigDecimal("19.50"), new BigDecimal("19.50"));
    assertThat(driver.features("user_orders", "b")).containsEntry("stat:unpaid_cnt", 1L);

    driver.send("orders", change("d", "12:00", "{'order_id':2}"));
    assertThat(driver.features("user_orders", "a").values()).containsExactly(0L, null, null);
  }

  @Test
  void aClickKeepsTheProductOfItsOwnTime() {
    FeatureDriver driver = driver("examples/database.sql");
    String hat = "{'product_id':'hat','brand':'Acme','price':'%s'}";
    driver.send("products", change("r", "09:00", hat.formatted("20.00")));
    driver.send("products", change("u", "11:00", hat.formatted("35.00")));
    driver.send(
        "clicks",
        json(
            """
            {'user_id':'a','product_id':'hat','event_time':'2024-06-01 10:00'}
            {'user_id':'a','product_id':'pan','event_time':'2024-06-01 10:05'}
            {'user_id':'b','product_id':'hat','event_time':'2024-06-01 11:00'}
            """));

    assertThat(driver.features("user_interests", "a").values())
        .containsExactly(List.of("Acme"), new BigDecimal("20.00"), 1L);
    assertThat(driver.features("user_interests", "b"))
        .containsEntry("stat:dearest_seen_7d", new BigDecimal("35.00"));
  }

  /** Returns Debezium's record of a change on 1 June 2024. */
  private static String change(String operation, String time, String row) {
    return json(
        "{'op':'%s','%s':%s,'source':{'ts_ms':%d}}"
            .formatted(
                operation,
                operation.equals("d") ? "before" : "after",
                row,
                Instant.parse("2024-06-01T" + time + ":00Z").toEpochMilli()));
  }

  private static FeatureDriver driver(String file) {
    return FeatureDriver.of(Installation.find().sqlFolder().resolve(file));
  }

  private static String json(String text) {
    return text.replace('\'', '"');
  }
}
