package dev.footfall.mirror;

import dev.footfall.FootfallException;
import dev.footfall.store.hbase.Deadline;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import redis.clients.jedis.exceptions.JedisException;

/** Counts the failures of a task that keeps trying, and logs one now and then. */
final class Trouble {
  private static final Logger LOG = LoggerFactory.getLogger(Trouble.class);
  private static final Duration QUIET = Duration.ofSeconds(30);

  private final String task;
  private final MirrorMetrics metrics;
  private Deadline quiet = Deadline.in(Duration.ZERO);

  /** The task completes the phrase "Cannot". */
  Trouble(String task, MirrorMetrics metrics) {
    this.task = task;
    this.metrics = metrics;
  }

  void report(RuntimeException failure) {
    if (Thread.currentThread().isInterrupted()) {
      return;
    }
    metrics.failed();
    if (quiet.hasPassed()) {
      quiet = Deadline.in(QUIET);
      boolean expected = failure instanceof FootfallException || failure instanceof JedisException;
      LOG.warn(
          "Cannot {} yet. The job goes on, and readers use HBase. {}",
          task,
          failure.getMessage(),
          expected ? null : failure);
    }
  }
}
