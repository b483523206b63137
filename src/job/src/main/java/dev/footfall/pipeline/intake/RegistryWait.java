package dev.footfall.pipeline.intake;

import dev.footfall.UnavailableException;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.pipeline.source.SourceRecord;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds a live job at one record for as long as its schema cannot be fetched. The task then reads
 * nothing more and completes no checkpoint, so the record is neither rejected nor passed over.
 */
final class RegistryWait {
  private static final Logger LOG = LoggerFactory.getLogger(RegistryWait.class);
  private static final long FIRST_PAUSE_MILLIS = 100;
  private static final long LONGEST_PAUSE_MILLIS = 5_000;
  private static final long LOG_NANOS = TimeUnit.MINUTES.toNanos(1);

  private RegistryWait() {}

  /** Evaluates a record. A bounded run does not wait, because a command waits for that run. */
  static EventEvaluator.Outcome evaluate(
      EventEvaluator evaluator, SourceRecord.Received received, boolean afterHole, RunMode mode) {
    long logged = 0;
    for (long pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
      try {
        return evaluator.evaluate(received.record(), received.arrival(), afterHole);
      } catch (UnavailableException failure) {
        if (mode.bounded()) {
          throw failure;
        } else if (pause == FIRST_PAUSE_MILLIS || System.nanoTime() - logged > LOG_NANOS) {
          logged = System.nanoTime();
          LOG.warn("Waiting at {}. {}", received.place(), failure.getMessage());
        }
        sleep(pause, failure);
      }
    }
  }

  /** Flink cancels a task by interrupting it. */
  private static void sleep(long millis, UnavailableException failure) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException cancelled) {
      Thread.currentThread().interrupt();
      throw failure;
    }
  }
}
