package dev.footfall.pipeline.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.footfall.store.meta.Erasures;
import java.util.List;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class ErasureWatchTest {
  private static final Erasures FIRST = Erasures.NONE.with(List.of(), 1, 0, Set.of());
  private static final Erasures SECOND = Erasures.NONE.with(List.of(), 2, 0, Set.of());

  private final ErasureWatch watch = new ErasureWatch();

  @Test
  void aTaskWaitsWhileTheCopyIsOverFourSecondsOld() throws Exception {
    watch.update(FIRST, 10_000);
    FutureTask<Erasures> step = new FutureTask<>(() -> watch.current(14_001));
    Thread task = new Thread(step);
    task.start();
    await().until(() -> step.isDone() || task.getState() == Thread.State.TIMED_WAITING);

    watch.update(SECOND, 14_000);

    assertThat(step.get(30, TimeUnit.SECONDS)).isSameAs(SECOND);
  }

  @Test
  void thePollersFailureReachesATaskOnceTheCopyIsTooOld() throws Exception {
    RuntimeException failure = new IllegalStateException();
    watch.update(FIRST, 10_000);
    watch.fail(failure);

    assertThat(watch.current(14_000)).isSameAs(FIRST);
    assertThatThrownBy(() -> watch.current(14_001)).isSameAs(failure);
  }
}
