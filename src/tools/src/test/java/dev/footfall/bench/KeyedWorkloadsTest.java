package dev.footfall.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.event.RawRecord;
import dev.footfall.job.TestPipeline;
import dev.footfall.testing.FeatureDriver;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Tests that the engine gives the values which the benchmark expects of its keyed tables. */
class KeyedWorkloadsTest {
  private static final String FEATURES = Servers.resource("features.sql").replace("${topic}", "b");

  private final ExpectedValues expected = new ExpectedValues();

  @Test
  void theJoinedValuesAreTheCataloguesAndNotTheEventsOwn() {
    Catalogue catalogue = new Catalogue("products", 2 * Catalogue.BROWSED, Workload.spanOf(7_500));
    FeatureDriver driver = FeatureDriver.ofText(Feed.joined(FEATURES, catalogue));
    List<RawRecord> events = Workload.firstEvents(10_000).map(catalogue::spread).toList();
    catalogue.forEachVersion((key, value) -> driver.send("product", value));
    for (RawRecord event : events) {
      expected.add(event);
      driver.send("behavior", event.value());
    }

    assertThat(expected.of(catalogue::features).check(values(driver))).isGreaterThan(16);
    assertThatThrownBy(() -> expected.check(values(driver))).hasMessageContaining("Wrong values");
  }

  @Test
  void aChangeLogLeavesTheRowsThatAreExpected() {
    FeatureDriver driver = FeatureDriver.ofText(ChangeLog.keyed(FEATURES));
    Map<String, Integer> operations = new TreeMap<>();
    long changes =
        new ChangeLog(
                expected,
                (key, value) -> {
                  if (value == null) {
                    driver.sendTombstone("behavior", key);
                  } else {
                    driver.send(value);
                    operations.merge(TestPipeline.json(value).get("op").asText(), 1, Integer::sum);
                  }
                })
            .write(10_000);

    assertThat(expected.check(values(driver))).isGreaterThan(16);
    assertThat(changes).isEqualTo(operations.values().stream().mapToLong(n -> n).sum());
    assertThat(operations.get("c")).isEqualTo(6_000);
    assertThat(operations.get("u")).isBetween(2_800, 3_200);
    assertThat(operations.get("d")).isBetween(900, 1_100);
  }

  private static Function<String, Object[]> values(FeatureDriver driver) {
    return user -> driver.features("user_profile", user).values().toArray();
  }
}
