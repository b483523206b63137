package dev.footfall.window;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.BitSet;
import java.util.HexFormat;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests how a stream handles events that are dated after the wall clock. */
class EarlyEventsTest {
  private static final long NOON = Instant.parse("2024-05-01T12:00:00Z").toEpochMilli();
  private static final long AHEAD = NOON + 240_000;
  private static final String RECENT = "COUNT(*) FILTER (WHERE event_time >= AGO('10s')) AS c";
  private static final String EVER = "COUNT(*) AS ever";
  private static final String SUM = "SUM(n) AS total";
  private static final WindowOptions OPTIONS = new WindowOptions(1, 64, Long.MAX_VALUE, true, true);

  private final WindowHarness harness =
      new WindowHarness(ViewWindowsTest.view(RECENT, EVER), OPTIONS);

  @BeforeEach
  void startAtNoon() {
    advanceTo(NOON);
  }

  @Test
  void anEarlyEventExpiresNoOthersAndCountsWhenItsTimeComes() {
    add(AHEAD, 1);
    for (int i = 0; i < 50; i++) {
      add(NOON - 1, 1);
    }
    assertThat(harness.table.get("u")).containsExactly(50L, 50L);
    assertThat(harness.writes).allMatch(row -> row.asOf() == NOON);

    advanceTo(AHEAD);
    assertThat(harness.table.get("u")).containsExactly(0L, 50L);
    advanceTo(AHEAD + 1);
    assertThat(harness.table.get("u")).containsExactly(1L, 51L);
  }

  @Test
  void earlyEventsSurviveARestartAndWriteNoRowBeforeTheirTime() {
    for (int i = 0; i < 600; i++) {
      add(AHEAD + i % 2, 1);
    }
    harness.checkpoint();
    harness.restore();
    advanceTo(AHEAD);
    assertThat(harness.writes).isEmpty();

    advanceTo(AHEAD + 1);
    assertThat(harness.table.get("u")).containsExactly(300L, 300L);
    advanceTo(AHEAD + 2);
    assertThat(harness.table.get("u")).containsExactly(600L, 600L);
  }

  @Test
  void anEventThatIsJustAheadDoesNotWaitForTheJobsClock() {
    add(NOON + 5, 1);
    harness.windows.wake();
    harness.windows.writeAllPending();
    assertThat(harness.writes).isEmpty();

    harness.wall = NOON + 6;
    harness.windows.wake();
    harness.windows.writeAllPending();
    assertThat(harness.table.get("u")).containsExactly(1L, 1L);
  }

  @Test
  void anEarlyEventCountsOnceInKeptAndInFilledMeasures() {
    add(AHEAD, 7);
    harness.checkpoint();
    harness.restore(ViewWindowsTest.view(SUM, EVER));
    BitSet filled = BitSet.valueOf(new long[] {1});
    harness.windows.withhold(filled);
    harness.addPast(row(AHEAD, 7), AHEAD, filled);
    harness.windows.withhold(new BitSet());
    harness.windows.scanAndRefresh(true).finish();
    assertThat(harness.table.get("u")).containsExactly(null, 0L);

    advanceTo(AHEAD + 1);
    assertThat(harness.table.get("u")).containsExactly(7, 1L);
  }

  @Test
  void anErasureDropsEarlyEvents() {
    for (int i = 0; i < 100; i++) {
      add(AHEAD, 1);
    }
    harness.checkpoint();

    harness.windows.erase(key -> NOON + 6_000).finish();
    advanceTo(AHEAD + 1);
    harness.checkpoint();

    assertThat(harness.writes).isEmpty();
    assertThat(harness.store.size()).isZero();
  }

  @Test
  void anEarlierJobsRowIsReplacedWhileAnEarlyEventWaits() {
    add(AHEAD, 1);

    harness.windows.deleteRowIfStateless("u");

    assertThat(harness.table.get("u")).containsExactly(0L, 0L);
  }

  @Test
  void aKeyOfFormatOneKeepsItsValuesAndItsAsOfTime() {
    // In this stored root, two events (n = 1 and n = 2) have moved the as-of time past AHEAD.
    String root =
        "0186018f340a478186018f340a6e9180eb9ef7b445ddfe69830f424080"
            + "000a00067e70cbf5b87f0102050b0002810101010281020101";
    WindowHarness old =
        new WindowHarness(ViewWindowsTest.view(RECENT, "COUNT(DISTINCT n) AS d"), OPTIONS);
    old.store.write("u", 0, HexFormat.of().parseHex(root));
    old.store.write("u0", -1, HexFormat.of().parseHex("017f8101000886018f340a6e91800175"));
    old.checkpoint();
    old.restore();
    old.wall = NOON;

    old.add(row(AHEAD, 3), AHEAD, 0);
    assertThat(old.table.get("u")).containsExactly(3L, 3L);
    old.checkpoint();
    old.restore();
    old.settleAt(AHEAD + 10_001);
    assertThat(old.table.get("u")).containsExactly(0L, 3L);
  }

  private void advanceTo(long instant) {
    harness.wall = instant;
    harness.settleAt(instant);
  }

  private void add(long time, int n) {
    harness.add(row(time, n), time, 0);
  }

  private static Object[] row(long time, int n) {
    return new Object[] {"u", "pv", Instant.ofEpochMilli(time), null, n, null, null};
  }
}
