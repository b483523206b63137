package dev.footfall.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.feature.View;
import dev.footfall.schema.Profile;
import dev.footfall.sql.DefinitionCompiler;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class ViewWindowsTest {
  private static final long NOON = Instant.parse("2024-05-01T12:00:00Z").toEpochMilli();
  private static final long HOUR = 3_600_000;
  private static final long AT_ONCE = 0;
  private static final long LATER = Long.MAX_VALUE;
  private static final WindowOptions ROOMY = new WindowOptions(1 << 24, 512, 1_000, true);
  private static final WindowOptions NO_CACHE = new WindowOptions(1, 512, 1_000, true);
  private static final String COUNT = "COUNT(*) FILTER (WHERE event_time >= AGO('1h')) AS c";
  private static final String DISTINCT =
      "COUNT(DISTINCT n) FILTER (WHERE event_time >= AGO('1h')) AS d";

  @Test
  void stateGoesOnceTheWindowsAreEmpty() {
    WindowHarness harness = new WindowHarness(view(COUNT, DISTINCT), NO_CACHE);
    for (int i = 0; i < 2_000; i++) {
      add(harness, i % 2 == 0 ? "busy" : "user" + i, NOON + i, i, LATER);
    }
    harness.checkpoint();
    assertThat(harness.store.size()).isGreaterThan(1_000);

    harness.settleAt(NOON + 2 * HOUR);
    harness.checkpoint();

    assertThat(harness.table.values()).hasSize(1_001).allMatch(row -> row[0].equals(0L));
    assertThat(harness.store.size()).isZero();
  }

  @Test
  void aWokenKeyMeetsBothItsOldAndItsNewExpiriesAndThenLeavesNoState() {
    WindowHarness harness =
        new WindowHarness(
            view(COUNT, "COUNT(*) FILTER (WHERE event_time >= AGO('10h')) AS l"), NO_CACHE);
    add(harness, "u", NOON, 1, AT_ONCE);
    harness.settleAt(NOON + 2 * HOUR);
    add(harness, "u", NOON + 2 * HOUR, 1, AT_ONCE);
    harness.checkpoint();
    harness.restore();
    harness.writes.clear();

    for (long hour = 3; hour <= 13; hour++) {
      harness.settleAt(NOON + hour * HOUR + HOUR / 2);
    }
    harness.checkpoint();

    assertThat(harness.writes)
        .extracting(
            row -> (row.asOf() - NOON) / HOUR + "h " + row.values()[0] + " " + row.values()[1])
        .containsExactly("3h 0 2", "10h 0 1", "12h 0 0");
    assertThat(harness.store.size()).isZero();
  }

  @Test
  void anErasureRemovesBothTimersOfAWokenKey() {
    WindowHarness harness = new WindowHarness(view(COUNT, "COUNT(*) AS total"), NO_CACHE);
    add(harness, "u", NOON, 1, AT_ONCE);
    harness.settleAt(NOON + 2 * HOUR);
    add(harness, "u", NOON + 2 * HOUR, 1, AT_ONCE);

    harness.windows.erase(key -> harness.wall + 1).finish();
    harness.checkpoint();

    assertThat(harness.store.size()).isZero();
  }

  @Test
  void anEventThatHadAlreadyExpiredIsWrittenOnce() {
    WindowHarness harness = new WindowHarness(view(COUNT), ROOMY);
    harness.windows.advance(NOON);
    add(harness, "u", NOON - 2 * HOUR, 1, AT_ONCE);
    harness.settleAt(NOON + 9 * HOUR);

    assertThat(harness.writes)
        .singleElement()
        .satisfies(row -> assertThat(row.asOf()).isEqualTo(NOON));
    assertThat(harness.table.get("u")).containsExactly(0L);
  }

  @Test
  void aRowsAsOfTimeNeverGoesBack() {
    WindowHarness harness = new WindowHarness(view("COUNT(*) FILTER (WHERE n > 0) AS c"), NO_CACHE);
    harness.windows.advance(NOON);
    add(harness, "u", NOON + HOUR, 0, AT_ONCE);
    add(harness, "u", NOON, 1, AT_ONCE);

    assertThat(harness.writes)
        .extracting(Profile::asOf)
        .containsExactly(NOON + HOUR + 1, NOON + HOUR + 1);
  }

  @Test
  void aLateEventThatChangesNoValueStillMovesTheAsOfTime() {
    WindowHarness harness = new WindowHarness(view(COUNT), ROOMY);
    add(harness, "u", NOON, 1, AT_ONCE);
    harness.settleAt(NOON + HOUR / 2);

    // At the first row's as-of time, this event was within the hour.
    add(harness, "u", NOON - 3 * HOUR / 4, 1, AT_ONCE);

    assertThat(harness.writes).extracting(Profile::asOf).containsExactly(NOON + 1, NOON + HOUR / 2);
  }

  @Test
  void anErasureDropsOlderStateOnceAndWritesOnlyWhatCameLater() {
    WindowHarness harness = new WindowHarness(view(COUNT, DISTINCT), NO_CACHE);
    for (int i = 0; i < 600; i++) {
      add(harness, i % 2 == 0 ? "idle" : "back", NOON, i, LATER);
    }
    harness.checkpoint();
    harness.writes.clear();
    long instant = harness.wall + 6_000;

    harness.windows.erase(key -> instant);
    add(harness, "back", NOON, 1, AT_ONCE);
    harness.checkpoint();
    harness.restore();
    harness.windows.erase(key -> instant).finish();
    add(harness, "back", NOON, 2, AT_ONCE);
    harness.settleAt(NOON + 2 * HOUR);
    harness.checkpoint();

    assertThat(harness.writes)
        .extracting(row -> row.key().get(0) + row.values()[0])
        .containsExactly("back1", "back1", "back2", "back0");
    assertThat(harness.store.size()).isZero();
  }

  @Test
  void manyEventsShareOneWrite() {
    WindowHarness harness = new WindowHarness(view(COUNT), ROOMY);
    for (int i = 0; i < 100; i++) {
      add(harness, "u", NOON + i, i, 50);
    }
    harness.windows.writePending(harness.wall);

    assertThat(harness.writes).extracting(row -> row.values()[0]).containsExactly(1L, 100L);
  }

  @Test
  void onlyChangedCellsAreWrittenUntilARestart() {
    WindowHarness harness = new WindowHarness(view(COUNT, DISTINCT), NO_CACHE);
    add(harness, "u", NOON, 7, AT_ONCE);
    add(harness, "u", NOON, 7, AT_ONCE);
    harness.checkpoint();
    harness.restore();
    add(harness, "u", NOON, 7, AT_ONCE);

    assertThat(harness.writes)
        .extracting(row -> String.valueOf(row.changed()))
        .containsExactly("null", "{0}", "null");
  }

  @Test
  void aKeyScanRewritesTheRowsThatNeedARefresh() {
    WindowHarness harness = new WindowHarness(view("COUNT(*) AS c"), NO_CACHE);
    add(harness, "old", NOON, 1, AT_ONCE);
    harness.wall += 600;
    add(harness, "young", NOON, 1, AT_ONCE);
    harness.wall += 600;
    harness.writes.clear();

    harness.windows.scanAndRefresh(false).finish();

    assertThat(harness.writes)
        .extracting(row -> row.key().get(0) + row.changed())
        .containsExactly("oldnull");
  }

  @Test
  void anEventCostsAHugeKeyLittleMoreThanALargeOne() {
    View view = view(COUNT, DISTINCT);
    assertThat(bytesMovedByAnEvent(view, 50_000)).isLessThan(3 * bytesMovedByAnEvent(view, 500));
  }

  @Test
  void aMeasureThatIsDroppedAndAddedAgainStartsEmpty() {
    WindowHarness harness = new WindowHarness(view(COUNT, DISTINCT), ROOMY);
    for (int i = 0; i < 500; i++) {
      add(harness, "u", NOON + i, i, LATER);
    }
    harness.checkpoint();
    harness.restore(view(COUNT));
    harness.restore(view(DISTINCT, COUNT));
    add(harness, "u", NOON, 1, AT_ONCE);
    assertThat(harness.table.get("u")).containsExactly(1L, 501L);

    harness.settleAt(NOON + 2 * HOUR);
    harness.checkpoint();
    assertThat(harness.store.size()).isZero();
  }

  @Test
  void aSumThatOverflowsIsNullAndCountedUntilItFitsAgain() {
    String sum = "COALESCE(SUM(n) FILTER (WHERE event_time >= AGO('1h')), 0) AS s";
    WindowHarness harness = new WindowHarness(view(sum, COUNT), ROOMY);
    add(harness, "u", NOON, Integer.MAX_VALUE, AT_ONCE);
    add(harness, "u", NOON + 1, 5, AT_ONCE);
    assertThat(harness.table.get("u")).containsExactly(null, 2L);
    assertThat(harness.failures).isEqualTo(1);

    harness.settleAt(NOON + HOUR + 1);
    assertThat(harness.table.get("u")).containsExactly(5, 1L);
  }

  @Test
  void anExpressionThatThrowsSpoilsOnlyItsOwnCell() {
    WindowHarness harness = new WindowHarness(view("COUNT(*) / SUM(n) AS ratio", COUNT), ROOMY);
    add(harness, "u", NOON, 0, AT_ONCE);

    assertThat(harness.table.get("u")).containsExactly(null, 1L);
    assertThat(harness.failures).isEqualTo(1);
  }

  private static long bytesMovedByAnEvent(View view, int size) {
    WindowHarness harness = new WindowHarness(view, ROOMY);
    for (int i = 0; i < size; i++) {
      add(harness, "u", NOON + i, i, LATER);
    }
    harness.checkpoint();
    harness.restore();
    add(harness, "u", NOON + size / 2, -1, AT_ONCE);
    harness.windows.flush();
    assertThat(harness.table.get("u")).containsExactly(size + 1L, size + 1L);
    return harness.store.bytesMoved();
  }

  private static void add(WindowHarness harness, String user, long time, int n, long pause) {
    harness.add(
        new Object[] {user, "pv", Instant.ofEpochMilli(time), null, n, null, null}, time, pause);
  }

  static View view(String... features) {
    String file =
        """
        CREATE TABLE behavior (%s) WITH ('connector' = 'footfall', 'topic' = 't', 'format' = 'json');
        CREATE VIEW v AS SELECT user_id, %s FROM behavior GROUP BY user_id;
        """
            .formatted(RandomDefinitions.COLUMNS, String.join(", ", features));
    return DefinitionCompiler.compile(file, "v.sql", ViewWindowsTest.class.getClassLoader())
        .view("v");
  }
}
