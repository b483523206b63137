package dev.footfall.lifecycle;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import org.awaitility.core.ConditionFactory;

/**
 * Configures Awaitility for concurrent tests, so that an uncaught exception in another test cannot
 * fail this test's wait.
 */
final class Waits {
  private Waits() {}

  static ConditionFactory upTo(int seconds, String what) {
    return await(what)
        .dontCatchUncaughtExceptions()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(500))
        .atMost(Duration.ofSeconds(seconds));
  }
}
