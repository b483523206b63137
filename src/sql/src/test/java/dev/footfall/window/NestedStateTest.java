package dev.footfall.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.feature.View;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.StateNames;
import dev.footfall.schema.UpgradePlan;
import dev.footfall.sql.DefinitionCompiler;
import java.time.Duration;
import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests how much state inner groups and ranked rows keep and touch, and what an upgrade does to it.
 */
class NestedStateTest {
  private static final long NOON = Instant.parse("2024-05-01T12:00:00Z").toEpochMilli();
  private static final long DAY = Duration.ofDays(1).toMillis();
  private static final String ITEMS =
      "(SELECT user_id, item, SUM(n) AS total, COUNT(DISTINCT score) AS scores FROM behavior WHERE event_time >= AGO('1d') GROUP BY user_id, item)";
  private static final String RANKED =
      "(SELECT *, ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY event_time DESC) AS rn FROM behavior WHERE event_time >= AGO('1d')) WHERE rn <= 500";

  @Test
  void anEventMovesFewMoreBytesInAKeyWithAThousandTimesTheGroups() {
    assertThat(bytesForEachEvent(100_000)).isLessThan(3 * bytesForEachEvent(100));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "MAX(total) AS a, MAX(scores) AS b FROM " + ITEMS,
        "MAX(item) AS a FROM " + RANKED
      })
  void nothingIsLeftOnceTheEventsHaveExpired(String query) {
    WindowHarness harness = filled(query);
    assertThat(harness.store.size()).isGreaterThan(10);

    harness.settleAt(NOON + 2 * DAY);
    harness.checkpoint();

    assertThat(harness.table).isEmpty();
    assertThat(harness.store.size()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"COUNT(*) AS a FROM behavior", "MAX(item) AS a FROM " + RANKED})
  void theGroupsPagesAreFreedWhenTheViewLosesThem(String query) {
    WindowHarness harness = filled("MAX(scores) AS a FROM " + ITEMS);

    harness.restore(view(query));
    harness.windows.scanAndRefresh(true).finish();
    harness.settleAt(NOON + 2 * DAY);
    harness.checkpoint();

    assertThat(harness.store.size()).isZero();
  }

  @Test
  void aNewOuterAggregateNeedsNoStoredEvents() {
    String before = "MAX(total) AS a FROM " + ITEMS;
    View after = view("MIN(total) AS b, COUNT(*) FILTER (WHERE total > 0) AS c, " + before);
    WindowHarness harness = filled(before);

    harness.restore(after);
    harness.windows.scanAndRefresh(true).finish();

    assertThat(harness.table.get("u")).containsExactly(200, 10L, 200);
    assertThat(UpgradePlan.between(manifest(view(before)), manifest(after)).changes())
        .extracting(change -> change.qualifier() + " " + change.kind() + " " + change.filled())
        .containsExactly("stat:b ADDED false", "stat:c ADDED false", "stat:a KEPT false");
  }

  @Test
  void derivedTreesAreBuiltAgainAfterAnUpgradeIsUndone() {
    View before = view("MOST_FREQUENT(total, 3) AS a FROM " + ITEMS);
    WindowHarness harness = filled("MOST_FREQUENT(total, 3) AS a FROM " + ITEMS);
    harness.restore(view("MAX(total) AS a FROM " + ITEMS));
    harness.windows.includeInNextScan("u");
    harness.checkpoint();

    harness.restore(before);
    harness.add(event(0, 10), NOON, 0);

    assertThat(harness.table.get("u")).containsExactly(List.of(200, 201));
  }

  @Test
  void anEventCanBeRetractedFromItsGroup() {
    WindowHarness harness = filled("MIN(total) AS a, MIN(scores) AS b FROM " + ITEMS);
    BitSet all = new BitSet();
    all.set(0, 3);

    assertThat(harness.retract(event(7, 10), NOON + 7, all).isEmpty()).isTrue();
    harness.settleAt(NOON);

    assertThat(harness.table.get("u")).containsExactly(199, 199L);
  }

  @Test
  void onlyARankedRowThatWasPushedOutCanBeRetracted() {
    WindowHarness harness = filled("COUNT(*) AS a FROM " + RANKED);
    BitSet all = BitSet.valueOf(new long[] {1});

    assertThat(harness.retract(event(7, 10), NOON + 7, all).isEmpty()).isTrue();
    assertThat(harness.retract(event(1_999, 10), NOON + 1_999, all)).isEqualTo(all);
  }

  /** With no cache, every page that an event needs is read from the store. */
  private static long bytesForEachEvent(int groups) {
    View view =
        view(
            "MAX(total) AS a, COUNT(*) AS b FROM " + ITEMS.replace("AGO('1d')", "AGO('1d', '1d')"));
    WindowHarness harness =
        new WindowHarness(view, new WindowOptions(1 << 26, 512, Long.MAX_VALUE, true));
    IntStream.range(0, groups)
        .forEach(i -> harness.add(event(i, groups), NOON + i, Long.MAX_VALUE));
    harness.checkpoint();
    long bytes = 0;
    for (int i = 0; i < 10; i++) {
      harness.restore();
      harness.add(event(i * 7_919, groups), NOON, 0);
      harness.windows.flush();
      bytes += harness.store.bytesMoved();
    }
    return bytes / 10;
  }

  /** Returns a key with ten groups of 200 events, each of which has pages of its own. */
  private static WindowHarness filled(String query) {
    WindowHarness harness =
        new WindowHarness(view(query), new WindowOptions(1 << 24, 512, Long.MAX_VALUE, true));
    IntStream.range(0, 2_000).forEach(i -> harness.add(event(i, 10), NOON + i, Long.MAX_VALUE));
    harness.settleAt(NOON + 2_000);
    harness.checkpoint();
    return harness;
  }

  private static Object[] event(int number, int groups) {
    return new Object[] {
      "u",
      "pv",
      Instant.ofEpochMilli(NOON + number),
      "item" + number % groups,
      1,
      null,
      (double) number
    };
  }

  private static Manifest manifest(View view) {
    return new Manifest(
        "p", List.of(), "UTC", List.of(view.manifest()), "", Map.of(), StateNames.NONE);
  }

  private static View view(String query) {
    String file =
        "CREATE TABLE behavior (%s) WITH ('connector' = 'footfall', 'topic' = 't', 'format' = 'json'); CREATE VIEW v AS SELECT user_id, %s GROUP BY user_id"
            .formatted(RandomDefinitions.COLUMNS, query);
    return DefinitionCompiler.compile(file, "v.sql", NestedStateTest.class.getClassLoader())
        .view("v");
  }
}
