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

/** Midnight for 3,000 keys, under a sink that is idle or congested. */
class MaintenanceSchedulerTest {
  private static final int KEYS = 3_000;
  private static final long DAY = 86_400_000;

  private final EmitThrottle pacing = new EmitThrottle(30_000, false);
  private ViewWindows windows;
  private MaintenanceScheduler upkeep;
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
    CountingStore store = new CountingStore();
    windows =
        new ViewWindows(
            view,
            Slots.NONE.assign(view),
            new WindowOptions(1 << 24, 512, DAY, true),
            new ViewWindows.Host(store, store, () -> wall, loader, (profile, failed) -> writes++));
    upkeep = new MaintenanceScheduler(windows, pacing, () -> writeWait, DAY, wall, wall);
    for (int key = 0; key < KEYS; key++) {
      windows.add(new AggregateInput("u" + key, 5, new byte[][] {{}}), 0);
    }
    windows.advance(DAY);
    writes = 0;
  }

  @Test
  void aCongestedSinkGetsOnlyATrickleWhichStillEnds() {
    writeWait = 500;
    for (int turn = 0; turn < 10; turn++) {
      turn(4);
    }
    assertThat(writes).isBetween(1, 100);

    for (int turn = 0; turn < KEYS; turn++) {
      turn(20);
    }
    assertThat(writes).isEqualTo(KEYS);
  }

  @Test
  void anIdleSinkGetsSomeInEveryTurnBetweenEvents() {
    for (int turn = 0; turn < 10; turn++) {
      int before = writes;
      turn(4);
      assertThat(writes - before).isBetween(1, 64);
    }
  }

  private void turn(long millis) {
    wall += millis;
    pacing.event(wall, wall);
    upkeep.turn(wall);
  }
}
