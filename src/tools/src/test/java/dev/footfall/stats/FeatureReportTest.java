package dev.footfall.stats;

import static dev.footfall.stats.MemoryTable.NOW;
import static dev.footfall.value.ValueType.BIGINT;
import static dev.footfall.value.ValueType.DOUBLE;
import static dev.footfall.value.ValueType.INSTANT;
import static dev.footfall.value.ValueType.INT;
import static dev.footfall.value.ValueType.STRING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.schema.Column;
import dev.footfall.stats.Drift.Status;
import dev.footfall.stats.FeatureReport.Frequent;
import dev.footfall.value.ValueType;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class FeatureReportTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  @Test
  void quantilesLeaveOutNullsDamagedCellsAndExtremes() {
    MemoryTable table = MemoryTable.of(INT, 500, user -> user < 400 ? user + 1 : null);
    IntStream.range(0, 7).forEach(i -> table.damage("damaged" + i));
    FeatureReport feature = table.onlyFeature(null);

    assertThat(feature.rows()).isEqualTo(500);
    assertThat(feature.unreadable()).isEqualTo(7);
    assertThat(feature.now().nullShare()).isEqualTo(0.2);
    assertThat(feature.now().quantiles())
        .containsExactly(
            entry("0.05", 20.0),
            entry("0.25", 100.0),
            entry("0.5", 200.0),
            entry("0.75", 300.0),
            entry("0.95", 380.0));
    assertThat(feature.drift().status()).isEqualTo(Status.NO_BASELINE);
  }

  @Test
  void theIndexIsTheTextbookOne() {
    Drift drift = drift(ValueType.BOOLEAN, user -> user % 2 == 0, user -> user % 5 > 0);

    double expected = (0.8 - 0.5) * Math.log(0.8 / 0.5) + (0.2 - 0.5) * Math.log(0.2 / 0.5);
    assertThat(drift.psi()).isCloseTo(expected, within(0.001));
    assertThat(drift.reason())
        .isEqualTo("20% of the rows are in the bin false, against 50% in the baseline.");
  }

  @Test
  void faultsOfEveryKindAreDrift() {
    IntFunction<@Nullable Object> price = user -> 5.0 + user % 200;
    Map<String, Drift> faults =
        Map.of(
            "(NULL)", drift(DOUBLE, price, user -> user % 10 == 0 ? null : price.apply(user)),
            "below", drift(DOUBLE, price, user -> user % 33 == 0 ? 0.4 : price.apply(user)),
            "3.1% of", drift(DOUBLE, price, user -> user % 33 == 0 ? -1.0 : price.apply(user)),
            "bin < 5", drift(INT, user -> 5, user -> 0),
            "bin (withheld)", drift(STRING, user -> user % 3 == 0 ? "US" : "DE", user -> "DE"),
            "bin #", drift(STRING, user -> "id" + user, user -> user % 2 == 0 ? "?" : "id" + user),
            "bin > 2", drift(ValueType.array(INT), user -> list(user % 3), user -> list(user % 9)),
            "50% of", drift(INSTANT, user -> NOW, user -> user % 2 == 0 ? NOW : null));

    faults.forEach(
        (reason, drift) -> {
          assertThat(drift.status()).as(reason).isEqualTo(Status.DRIFTED);
          assertThat(drift.reason()).contains(reason);
        });
  }

  @Test
  void aSparseFeatureThatVanishesHasDriftedUnlessChanceExplainsIt() {
    assertThat(drift(INT, user -> user % 50 == 0 ? 1 : 0, user -> 0).reason())
        .isEqualTo("No row has a value other than 0, against 2% in the baseline.");
    assertThat(drift(STRING, user -> user % 50 == 0 ? "SALE" : null, user -> null).reason())
        .isEqualTo("No row has a value, against 2% in the baseline.");
    assertThat(
            List.of(
                drift(INT, user -> user % 50 == 0 ? 1 : 0, user -> user % 500 == 0 ? 1 : 0),
                drift(INT, user -> user % 250 == 0 ? 1 : 0, user -> 0),
                drift(INT, user -> 0, user -> 0),
                drift(STRING, user -> null, user -> null)))
        .allMatch(drift -> drift.status() == Status.STABLE);
  }

  @Test
  void aBackfillIsDescribedButNeitherJudgedNorABaseline() {
    Summary earlier = MemoryTable.of(INT, 100, user -> 30).summary();
    MemoryTable table = MemoryTable.of(INT, 100, user -> 2);
    assertThat(table.summary().asBaseline(table.sample(100, 1))).isPresent();

    table.behind.add("stat:x");

    assertThat(table.onlyFeature(earlier).drift().status()).isEqualTo(Status.BEHIND);
    assertThat(table.onlyFeature(earlier).now().quantiles()).containsEntry("0.5", 2.0);
    assertThat(table.summary().asBaseline(table.sample(100, 1))).isEmpty();
  }

  @Test
  void aBusyDayIsNotAGrownTail() {
    // With Zipf's law, twice the traffic puts twice as many users above any count.
    assertThat(drift(INT, user -> 100 / (user + 1), user -> 200 / (user + 1)).status())
        .isEqualTo(Status.STABLE);
  }

  @Test
  void timesAreGivenAsAgesAndMayMove() {
    Summary earlier = MemoryTable.of(INSTANT, 100, user -> NOW.minusSeconds(60)).summary();
    FeatureReport feature =
        MemoryTable.of(INSTANT, 100, user -> NOW.minusSeconds(7_200)).onlyFeature(earlier);

    assertThat(feature.now().quantiles()).containsEntry("0.5", 7_200.0);
    assertThat(feature.drift().status()).isEqualTo(Status.STABLE);
  }

  @Test
  void aFeatureIsNotComparedWithItsOldMeaningNorWhileItFills() {
    Summary earlier = MemoryTable.of(INT, 100, user -> 1).summary();
    MemoryTable table = MemoryTable.of(INT, 100, user -> user < 50 ? 900 : null);

    table.fingerprints.put("stat:x", "second");
    assertThat(table.onlyFeature(earlier).drift().status()).isEqualTo(Status.REDEFINED);
    assertThat(table.onlyFeature(earlier).baseline()).isNull();

    table.filling.add("stat:x");
    assertThat(table.onlyFeature(earlier).drift().status()).isEqualTo(Status.FILLING);
    assertThat(table.onlyFeature(earlier).now()).isNull();
    assertThat(table.summary().features()).isEmpty();
  }

  @Test
  void anEmptyOrTinyTableIsNotJudged() {
    Summary earlier = MemoryTable.of(INT, 100, user -> 1).summary();
    for (int users : List.of(0, 29)) {
      assertThat(MemoryTable.of(INT, users, user -> 9).onlyFeature(earlier).drift().status())
          .isEqualTo(Status.TOO_FEW_ROWS);
    }
  }

  @Test
  void aSummaryHoldsNoTextAndAReportOnlyWhatManyShare() throws Exception {
    MemoryTable table =
        MemoryTable.of(STRING, 200, user -> user < 9 ? "ann@example.org" : "ger\u009bmany");

    assertThat(table.onlyFeature(null).frequent())
        .containsExactly(new Frequent("ger\u009bmany", 0.955));
    assertThat(table.against(null).jsonLine()).contains("ger\\u009Bmany").doesNotContain("ann@");
    assertThat(JSON.writeValueAsString(table.summary())).doesNotContain("many", "ann@", "u1");
  }

  @Test
  void neitherHoldsALongNumberOrTheValueOfABusyUser() throws Exception {
    Column[] features = {new Column("buyer", STRING), new Column("phone", BIGINT)};
    MemoryTable products = new MemoryTable(List.of("product"), features);
    MemoryTable pairs = new MemoryTable(List.of("user_id", "product"), features);
    for (int product = 0; product < 1_000; product++) {
      int user = product < 400 ? 0 : product;
      products.put(List.of("p" + product), "mail" + user, 4_915_112_345_678L + user);
      int pairUser = product < 950 ? 0 : product;
      pairs.put(
          List.of("u" + pairUser, "p" + product), "mail" + pairUser, 4_915_112_345_678L + pairUser);
    }
    for (MemoryTable table : List.of(products, pairs)) {
      assertThat(JSON.writeValueAsString(table.summary()) + table.against(null).jsonLine())
          .contains("4.915E12")
          .doesNotContain("mail", "9151123");
    }
  }

  private static List<Integer> list(int size) {
    return Collections.nCopies(size, 0);
  }

  private static Drift drift(
      ValueType type, IntFunction<@Nullable Object> before, IntFunction<@Nullable Object> now) {
    Summary baseline = MemoryTable.of(type, 2_000, before).summary();
    return MemoryTable.of(type, 2_000, now).onlyFeature(baseline).drift();
  }
}
