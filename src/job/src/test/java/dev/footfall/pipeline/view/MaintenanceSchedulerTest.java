package dev.footfall.pipeline.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.feature.View;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.window.AggregateInput;
import dev.footfall.window.CountingStore;
import dev.footfall.window.Slots;
import dev.footfall.window.ViewWindows;
import dev.footfall.window.WindowOptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Expires 3,000 keys at midnight, with a sink that is either idle or congested. */
class MaintenanceSchedulerTest {
  private static final int KEYS = 3_000;
  private static final long DAY = 86_400_000;

  private final EmitThrottle throttle = new EmitThrottle(30_000, false);
  private final CountingStore store = new CountingStore();
  private ViewWindows windows;
  private MaintenanceScheduler maintenance;
  private long wall = 1_000_000;
  private long writeWait;
  private int writes;

  @BeforeEach
  void passMidnight() {
    ClassLoader loader = getClass().getClassLoader();
    View view =
        DefinitionCompiler.compile(
                """
                CREATE TABLE e (user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3))
                WITH ('connector' = 'footfall', 'topic' = 'e', 'format' = 'json');
                CREATE VIEW v AS SELECT user_id, COUNT(*) FILTER (WHERE event_time >= TODAY()) AS n
                FROM e GROUP BY user_id;
                """,
                "test.sql",
                loader)
            .views()
            .get(0);
    windows =
        new ViewWindows(
            view,
            Slots.NONE.assign(view),
            new WindowOptions(1 << 24, 512, DAY, true),
            new ViewWindows.Host(store, store, () -> wall, loader, (profile, failed) -> writes++));
    maintenance = new MaintenanceScheduler(windows, throttle, () -> writeWait, DAY, wall, wall);
    for (int key = 0; key < KEYS; key++) {
      windows.add(new AggregateInput("u" + key, 5, new byte[][] {{}}), 0);
    }
    windows.advance(DAY);
    writes = 0;
  }

  @Test
  void aCongestedSinkGetsOnlyATrickleWhichStillEnds() {
    writeWait = 500;
    for (int batch = 0; batch < 10; batch++) {
      runBatch(4);
    }
    assertThat(writes).isBetween(1, 100);

    for (int batch = 0; batch < KEYS; batch++) {
      runBatch(20);
    }
    assertThat(writes).isEqualTo(KEYS);
  }

  @Test
  void anIdleSinkGetsSomeInEveryBatchBetweenEvents() {
    for (int batch = 0; batch < 10; batch++) {
      int before = writes;
      runBatch(4);
      assertThat(writes - before).isBetween(1, 64);
    }
  }

  @Test
  void changedKeysAreStoredBeforeACheckpointOnlyWhileTheJobKeepsUp() {
    writeWait = 500;
    wall += 5_000;
    throttle.event(wall - 10_000, wall);
    maintenance.runBatch(wall);
    assertThat(store.size()).isZero();

    for (int batch = 0; batch < 100; batch++) {
      runBatch(1);
    }
    assertThat(store.size()).isGreaterThan(KEYS * 9 / 10);
  }

  private void runBatch(long millis) {
    wall += millis;
    throttle.event(wall, wall);
    maintenance.runBatch(wall);
  }
}
