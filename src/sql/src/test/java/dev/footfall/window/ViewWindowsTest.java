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
    WindowRig rig = new WindowRig(view(COUNT, DISTINCT), NO_CACHE);
    for (int i = 0; i < 2_000; i++) {
      add(rig, i % 2 == 0 ? "busy" : "user" + i, NOON + i, i, LATER);
    }
    rig.checkpoint();
    assertThat(rig.store.size()).isGreaterThan(1_000);

    rig.settleAt(NOON + 2 * HOUR);
    rig.checkpoint();

    assertThat(rig.table.values()).hasSize(1_001).allMatch(row -> row[0].equals(0L));
    assertThat(rig.store.size()).isZero();
  }

  @Test
  void anEventThatHadAlreadyExpiredIsWrittenOnce() {
    WindowRig rig = new WindowRig(view(COUNT), ROOMY);
    rig.windows.advance(NOON);
    add(rig, "u", NOON - 2 * HOUR, 1, AT_ONCE);
    rig.settleAt(NOON + 9 * HOUR);

    assertThat(rig.writes).singleElement().satisfies(row -> assertThat(row.asOf()).isEqualTo(NOON));
    assertThat(rig.table.get("u")).containsExactly(0L);
  }

  @Test
  void aRowsInstantNeverGoesBack() {
    WindowRig rig = new WindowRig(view("COUNT(*) FILTER (WHERE n > 0) AS c"), NO_CACHE);
    rig.windows.advance(NOON);
    add(rig, "u", NOON + HOUR, 0, AT_ONCE);
    add(rig, "u", NOON, 1, AT_ONCE);

    assertThat(rig.writes)
        .extracting(Profile::asOf)
        .containsExactly(NOON + HOUR + 1, NOON + HOUR + 1);
  }

  @Test
  void aLateEventThatChangesNothingNowStillMovesTheRowsInstant() {
    WindowRig rig = new WindowRig(view(COUNT), ROOMY);
    add(rig, "u", NOON, 1, AT_ONCE);
    rig.settleAt(NOON + HOUR / 2);

    // As of the first row, it was within the hour.
    add(rig, "u", NOON - 3 * HOUR / 4, 1, AT_ONCE);

    assertThat(rig.writes).extracting(Profile::asOf).containsExactly(NOON + 1, NOON + HOUR / 2);
  }

  @Test
  void anErasureDropsOlderStateOnceAndWritesOnlyWhatCameLater() {
    WindowRig rig = new WindowRig(view(COUNT, DISTINCT), NO_CACHE);
    for (int i = 0; i < 600; i++) {
      add(rig, i % 2 == 0 ? "idle" : "back", NOON, i, LATER);
    }
    rig.checkpoint();
    rig.writes.clear();
    long instant = rig.wall + 6_000;

    rig.windows.erase(key -> instant);
    add(rig, "back", NOON, 1, AT_ONCE);
    rig.checkpoint();
    rig.restore();
    rig.windows.erase(key -> instant).finish();
    add(rig, "back", NOON, 2, AT_ONCE);
    rig.settleAt(NOON + 2 * HOUR);
    rig.checkpoint();

    assertThat(rig.writes)
        .extracting(row -> row.key().get(0) + row.values()[0])
        .containsExactly("back1", "back1", "back2", "back0");
    assertThat(rig.store.size()).isZero();
  }

  @Test
  void manyEventsShareOneWrite() {
    WindowRig rig = new WindowRig(view(COUNT), ROOMY);
    for (int i = 0; i < 100; i++) {
      add(rig, "u", NOON + i, i, 50);
    }
    rig.windows.writePending(rig.wall);

    assertThat(rig.writes).extracting(row -> row.values()[0]).containsExactly(1L, 100L);
  }

  @Test
  void onlyChangedCellsAreWrittenUntilARestart() {
    WindowRig rig = new WindowRig(view(COUNT, DISTINCT), NO_CACHE);
    add(rig, "u", NOON, 7, AT_ONCE);
    add(rig, "u", NOON, 7, AT_ONCE);
    rig.checkpoint();
    rig.restore();
    add(rig, "u", NOON, 7, AT_ONCE);

    assertThat(rig.writes)
        .extracting(row -> String.valueOf(row.changed()))
        .containsExactly("null", "{0}", "null");
  }

  @Test
  void aSweepRewritesTheRowsThatAreAging() {
    WindowRig rig = new WindowRig(view("COUNT(*) AS c"), NO_CACHE);
    add(rig, "old", NOON, 1, AT_ONCE);
    rig.wall += 600;
    add(rig, "young", NOON, 1, AT_ONCE);
    rig.wall += 600;
    rig.writes.clear();

    rig.windows.sweep(false).finish();

    assertThat(rig.writes)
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
    WindowRig rig = new WindowRig(view(COUNT, DISTINCT), ROOMY);
    for (int i = 0; i < 500; i++) {
      add(rig, "u", NOON + i, i, LATER);
    }
    rig.checkpoint();
    rig.restore(view(COUNT));
    rig.restore(view(DISTINCT, COUNT));
    add(rig, "u", NOON, 1, AT_ONCE);
    assertThat(rig.table.get("u")).containsExactly(1L, 501L);

    rig.settleAt(NOON + 2 * HOUR);
    rig.checkpoint();
    assertThat(rig.store.size()).isZero();
  }

  @Test
  void aSumThatOverflowsIsNullAndCountedUntilItFitsAgain() {
    String sum = "COALESCE(SUM(n) FILTER (WHERE event_time >= AGO('1h')), 0) AS s";
    WindowRig rig = new WindowRig(view(sum, COUNT), ROOMY);
    add(rig, "u", NOON, Integer.MAX_VALUE, AT_ONCE);
    add(rig, "u", NOON + 1, 5, AT_ONCE);
    assertThat(rig.table.get("u")).containsExactly(null, 2L);
    assertThat(rig.failures).isEqualTo(1);

    rig.settleAt(NOON + HOUR + 1);
    assertThat(rig.table.get("u")).containsExactly(5, 1L);
  }

  @Test
  void anExpressionThatThrowsSpoilsOnlyItsOwnCell() {
    WindowRig rig = new WindowRig(view("COUNT(*) / SUM(n) AS ratio", COUNT), ROOMY);
    add(rig, "u", NOON, 0, AT_ONCE);

    assertThat(rig.table.get("u")).containsExactly(null, 1L);
    assertThat(rig.failures).isEqualTo(1);
  }

  private static long bytesMovedByAnEvent(View view, int size) {
    WindowRig rig = new WindowRig(view, ROOMY);
    for (int i = 0; i < size; i++) {
      add(rig, "u", NOON + i, i, LATER);
    }
    rig.checkpoint();
    rig.restore();
    add(rig, "u", NOON + size / 2, -1, AT_ONCE);
    rig.windows.flush();
    assertThat(rig.table.get("u")).containsExactly(size + 1L, size + 1L);
    return rig.store.bytesMoved();
  }

  private static void add(WindowRig rig, String user, long time, int n, long pause) {
    rig.add(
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
