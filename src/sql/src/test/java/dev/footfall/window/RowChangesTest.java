package dev.footfall.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.feature.View;
import dev.footfall.schema.Profile;
import dev.footfall.sql.DefinitionCompiler;
import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tests the changes of a keyed table where they meet the wall clock, fills, events and erasure. */
class RowChangesTest {
  private static final long NOON = Instant.parse("2024-05-01T12:00:00Z").toEpochMilli();
  private static final long AHEAD = NOON + 240_000;
  private static final Instant LAST_DAY = Instant.parse("9999-12-31T00:00:00Z");
  private static final String TOTALS = "SUM(n) AS total, MAX(n) AS most FROM ";
  private static final String BOTH =
      "(SELECT user_id, event_time, n FROM orders UNION ALL SELECT user_id, event_time, n FROM clicks)";
  private static final String RANKED =
      "(SELECT *, ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY event_time DESC) AS rn FROM orders) WHERE rn <= 2";

  private WindowHarness harness;

  @Test
  void anUpdateIsWrittenAsAWhole() {
    start(TOTALS + "orders");
    change(NOON - 2, enters(NOON, 5));
    change(NOON - 1, leaves(NOON, 5), enters(NOON, 3));

    assertThat(harness.writes).extracting(row -> row.values()[0]).containsExactly(5, 3);
  }

  @Test
  void aChangeThatIsAheadHoldsUpOnlyTheChangesOfItsOwnRow() {
    start(TOTALS + "orders");
    change(NOON - 1, enters(NOON, 1));
    change(NOON - 1, enters(NOON, 2));
    change(AHEAD, enters(NOON, 10));
    change(NOON - 1, leaves(NOON, 10), enters(NOON, 7));
    change(NOON - 1, leaves(NOON, 2));
    assertThat(harness.table.get("u")).containsExactly(1, 1);

    advanceTo(AHEAD + 1);
    assertThat(harness.table.get("u")).containsExactly(8, 7);
  }

  @Test
  void aRowOfTheYear9999MovesNoAsOfTimeAndRanksFirst() {
    start("MAX(event_time) AS latest, SUM(n) AS total FROM " + RANKED);
    change(NOON - 1, enters(LAST_DAY.toEpochMilli(), 1));
    change(NOON - 1, enters(NOON, 10));
    change(NOON - 1, enters(Instant.parse("1901-01-01T00:00:00Z").toEpochMilli(), 100));

    assertThat(harness.table.get("u")).containsExactly(LAST_DAY, 11);
    assertThat(harness.writes).allMatch(row -> row.asOf() == NOON);
  }

  @Test
  void aDecayedSumIsNullWhileARowIsTooFarAheadToWeigh() {
    start("DECAYED_SUM(n, '1s', '1s') FILTER (WHERE event_time >= AGO('1h')) AS d FROM orders");
    change(NOON - 1, enters(NOON - 1_000, 8));
    change(NOON - 1, enters(LAST_DAY.toEpochMilli(), 1));
    assertThat(harness.table.get("u")).containsOnlyNulls();

    change(NOON - 1, leaves(LAST_DAY.toEpochMilli(), 1));
    assertThat(harness.table.get("u")).containsExactly(4.0);
  }

  @Test
  void aRowThatAnErasureDroppedDoesNotLeaveAgain() {
    start(TOTALS + "orders");
    change(NOON - 1, enters(NOON, 5));
    advanceTo(NOON + 20);
    harness.windows.erase(key -> NOON + 10).finish();
    change(NOON + 15, new RowChange.Part(input(NOON, 3), true, null, NOON + 15));
    change(NOON + 16, leaves(NOON, 5));

    assertThat(harness.table.get("u")).containsExactly(3, 3);
  }

  @Test
  void aRowThatTheStateLacksLeavesWithoutAnError() {
    for (String rows :
        List.of(
            "orders", RANKED, "(SELECT user_id, SUM(n) AS n FROM orders GROUP BY user_id, n)")) {
      start(TOTALS + rows);
      change(NOON - 1, leaves(NOON, 5));
      change(NOON - 1, enters(NOON, 3));

      assertThat(harness.table.get("u")).as(rows).containsExactly(3, 3);
    }
  }

  @Test
  void aFillWritesNoRow() {
    start(TOTALS + "orders");
    BitSet second = BitSet.valueOf(new long[] {2});
    harness.windows.withhold(second);
    change(NOON - 1, new RowChange.Part(input(NOON, 5), true, second, 0));
    harness.windows.writeAllPending();
    assertThat(harness.writes).isEmpty();

    harness.windows.withhold(new BitSet());
    harness.windows.scanAndRefresh(true).finish();
    assertThat(harness.table.get("u")).containsExactly(null, 5);
  }

  @Test
  void anEventCanBeErasedFromAMaximumThatItSharesWithRows() {
    start(TOTALS + BOTH);
    change(NOON - 1, enters(NOON, 5));
    harness.windows.add(input(NOON - 5, 9), 0);
    assertThat(harness.table.get("u")).containsExactly(14, 9);

    BitSet remaining = harness.windows.retract(input(NOON - 5, 9), BitSet.valueOf(new long[] {3}));
    harness.windows.writeAllPending();

    assertThat(remaining.isEmpty()).isTrue();
    assertThat(harness.table.get("u")).containsExactly(5, 5);
  }

  @Test
  void inAUnionOnlyAKeyWithoutEventsLosesItsRow() {
    start("COUNT(*) FILTER (WHERE n > 7) AS big FROM " + BOTH);
    change(NOON - 1, enters(NOON, 5));
    change(NOON - 1, leaves(NOON, 5));
    assertThat(harness.table).isEmpty();

    change(NOON - 1, enters(NOON, 5));
    harness.windows.add(input(NOON - 5, 1), 0);
    change(NOON - 1, leaves(NOON, 5));
    harness.checkpoint();
    assertThat(harness.table.get("u")).containsExactly(0L);
    assertThat(harness.store.size()).isZero();
  }

  @Test
  void aRankedRowLeavesAKeyWithAHundredTimesTheRowsAtLittleMoreCost() {
    assertThat(bytesToDeleteTheNewest(20_000)).isLessThan(4 * bytesToDeleteTheNewest(200));
  }

  private long bytesToDeleteTheNewest(int rows) {
    start(TOTALS + RANKED);
    for (int n = 1; n <= rows; n++) {
      change(NOON - 1, enters(NOON + n, n));
    }
    harness.checkpoint();
    long before = harness.store.bytesMoved();
    for (int n = rows; n > rows - 50; n--) {
      change(NOON - 1, leaves(NOON + n, n));
    }
    assertThat(harness.table.get("u")).containsExactly(2 * (rows - 50) - 1, rows - 50);
    return harness.store.bytesMoved() - before;
  }

  private void start(String query) {
    String file =
        """
        CREATE TABLE orders (user_id STRING, event_time TIMESTAMP_LTZ(3), n INT, id INT, PRIMARY KEY (id) NOT ENFORCED)
        WITH ('connector' = 'footfall', 'topic' = 'orders', 'format' = 'json');
        CREATE TABLE clicks (user_id STRING, event_time TIMESTAMP_LTZ(3), n INT)
        WITH ('connector' = 'footfall', 'topic' = 'clicks', 'format' = 'json');
        CREATE VIEW v AS SELECT user_id, %s GROUP BY user_id;
        """
            .formatted(query);
    View view = DefinitionCompiler.compile(file, "v.sql", getClass().getClassLoader()).view("v");
    harness = new WindowHarness(view, new WindowOptions(1, 256, Long.MAX_VALUE, true, true));
    advanceTo(NOON);
  }

  private void advanceTo(long time) {
    harness.wall = time;
    harness.settleAt(time);
  }

  private void change(long since, RowChange.Part... parts) {
    harness.windows.change(new RowChange("u", since, List.of(parts)), 0, Profile.NO_EVENT);
  }

  private RowChange.Part enters(long time, int n) {
    return new RowChange.Part(input(time, n), true, null, NOON - 1);
  }

  private RowChange.Part leaves(long time, int n) {
    return new RowChange.Part(input(time, n), false, null, NOON - 1);
  }

  private AggregateInput input(long time, int n) {
    return harness.project(new Object[] {"u", Instant.ofEpochMilli(time), n, 1, "orders"}, time);
  }
}
