package dev.footfall.serving;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.store.hbase.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class PoolTest {
  private static final Deadline PASSED = Deadline.in(Duration.ZERO);

  private final AtomicInteger opened = new AtomicInteger();

  @Test
  void itOpensOnlyAsManyAsAreOutAtOneTime() {
    Pool<Integer> pool = new Pool<>(opened::incrementAndGet, 1, Runnable::run);

    assertThat(pool.take(PASSED)).isEqualTo(1);
    assertThat(pool.take(PASSED)).isEqualTo(2);
    pool.giveBack(2);
    pool.giveBack(1);

    assertThat(pool.take(PASSED)).isEqualTo(1);
    assertThat(opened).hasValue(2);
  }

  @Test
  void aCallerWaitsForASlowOpeningNoLongerThanItsDeadline() {
    List<Runnable> background = new ArrayList<>();
    Pool<Integer> pool = new Pool<>(opened::incrementAndGet, 0, background::add);

    assertThat(pool.take(PASSED)).isNull();
    assertThat(pool.take(PASSED)).isNull();
    assertThat(background).hasSize(1);

    background.get(0).run();
    assertThat(pool.take(PASSED)).isEqualTo(1);
  }
}
