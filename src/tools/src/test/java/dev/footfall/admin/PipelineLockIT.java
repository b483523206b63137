package dev.footfall.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.FootfallException;
import dev.footfall.local.LocalCluster;
import dev.footfall.local.Service;
import dev.footfall.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class PipelineLockIT {
  private static final Duration TERM = Duration.ofSeconds(2);
  private static Store store;

  private final String pipeline = LocalCluster.uniqueName("p");
  private final List<String> messages = new ArrayList<>();

  @BeforeAll
  static void open() {
    store = Store.open(LocalCluster.settings(Service.HBASE));
  }

  @AfterAll
  static void close() {
    store.close();
  }

  @Test
  void concurrentCommandsTakeTurnsEvenBeforeAnyTableExists() throws Exception {
    AtomicInteger inside = new AtomicInteger();
    ExecutorService commands = Executors.newFixedThreadPool(4);
    try (Store empty = Store.open(LocalCluster.settings(Service.HBASE))) {
      Callable<Integer> turn =
          () -> {
            try (PipelineLock unused =
                PipelineLock.acquire(empty, pipeline, message -> {}, Duration.ofSeconds(20))) {
              inside.incrementAndGet();
              Thread.sleep(100);
              return inside.getAndDecrement();
            }
          };
      for (Future<Integer> holders : commands.invokeAll(Collections.nCopies(4, turn))) {
        assertThat(holders.get()).isOne();
      }
      assertThat(empty.catalog().installed()).isFalse();
    } finally {
      commands.shutdownNow();
    }
  }

  @Test
  void anActiveHolderKeepsTheLockAndIsNamedInTheError() {
    try (PipelineLock held = acquire(pipeline)) {
      assertThatThrownBy(() -> acquire(pipeline))
          .isInstanceOf(FootfallException.class)
          .hasMessageContainingAll(pipeline, "process " + ProcessHandle.current().pid() + "@");
      acquire(pipeline + "_other").close();
      held.requireHeld();
    }
    acquire(pipeline).close();

    assertThat(messages).singleElement().asString().startsWith("Waiting for");
  }

  @Test
  void aHolderThatStopsRenewingLosesTheLockAndCannotReleaseItForTheNextHolder() {
    // With such a long term this holder never renews, as if it had been killed or suspended.
    PipelineLock stalled = PipelineLock.acquire(store, pipeline, messages::add, Duration.ofDays(1));

    try (PipelineLock successor = acquire(pipeline)) {
      assertThatThrownBy(stalled::requireHeld).hasMessageContaining("another has taken over");
      stalled.close();
      successor.requireHeld();
    }
  }

  private PipelineLock acquire(String name) {
    return PipelineLock.acquire(store, name, messages::add, TERM);
  }
}
