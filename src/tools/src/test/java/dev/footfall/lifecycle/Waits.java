package dev.footfall.lifecycle;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import org.awaitility.core.ConditionFactory;

/** Polling that a test running beside this one cannot fail with an exception of its own. */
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
