package dev.footfall.pipeline.sink;

import dev.footfall.mirror.MirrorMetrics;
import dev.footfall.pipeline.runtime.Restarts;
import dev.footfall.writer.AsyncRowWriter;
import dev.footfall.writer.ProfileWriter;
import dev.footfall.writer.WriteObserver;
import java.time.Clock;
import java.util.concurrent.RejectedExecutionException;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Histogram;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.ThreadSafeSimpleCounter;
import org.apache.flink.runtime.metrics.DescriptiveStatisticsHistogram;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes an HBase writer's progress as Flink metrics, and fails the task when the writer fails.
 * The failure goes through the task's mailbox, so that even an idle task fails promptly.
 */
final class TaskObserver implements WriteObserver {
  private static final Logger LOG = LoggerFactory.getLogger(TaskObserver.class);
  private static final int LATENCY_SAMPLES = 1_024;

  private final MetricGroup metrics;
  private final MailboxExecutor mailbox;
  private final Counter written;
  private final Counter retried;
  private final Counter oversized;
  private final Histogram latency;
  private final Histogram freshness = new DescriptiveStatisticsHistogram(LATENCY_SAMPLES);
  private final SampleTimes freshnessTimes = new SampleTimes(LATENCY_SAMPLES);

  TaskObserver(MetricGroup operator, MailboxExecutor mailbox) {
    this.mailbox = mailbox;
    metrics = operator.addGroup("footfall");
    // Flink keeps serving the last metrics of a TaskManager that hangs. This one shows their age.
    // Flink tells gauges apart by identity, so each needs an object of its own, which the unbound
    // System::currentTimeMillis would not be.
    metrics.gauge("wall_clock_ms", Clock.systemUTC()::millis);
    written = metrics.counter("rows_written", new ThreadSafeSimpleCounter());
    retried = metrics.counter("rows_retried", new ThreadSafeSimpleCounter());
    oversized = metrics.counter("oversized_writes", new ThreadSafeSimpleCounter());
    latency =
        metrics.histogram("write_latency_ms", new DescriptiveStatisticsHistogram(LATENCY_SAMPLES));
  }

  void watch(AsyncRowWriter writer) {
    metrics.gauge("buffered_bytes", writer::bufferedBytes);
    if (writer instanceof ProfileWriter profiles) {
      metrics.histogram("freshness_ms", freshness);
      metrics.gauge("freshness_sampled_from", freshnessTimes::oldest);
      metrics.gauge("freshness_sampled_to", freshnessTimes::newest);
      profiles.mirrorMetrics().ifPresent(this::watch);
    }
  }

  private void watch(MirrorMetrics mirror) {
    metrics.gauge("mirror_rows_written", mirror::rowsWritten);
    metrics.gauge("mirror_rows_copied", mirror::rowsCopied);
    metrics.gauge("mirror_generations", mirror::generations);
    metrics.gauge("mirror_failures", mirror::failures);
    metrics.gauge("mirror_lag_ms", mirror::lagMillis);
    metrics.gauge("mirror_open", () -> mirror.isOpen() ? 1 : 0);
    metrics.gauge("mirror_complete", () -> mirror.isComplete() ? 1 : 0);
  }

  @Override
  public void freshness(long millis) {
    freshness.update(millis);
    freshnessTimes.add(System.currentTimeMillis());
  }

  @Override
  public void written(int rows, long millis) {
    written.inc(rows);
    latency.update(millis);
  }

  @Override
  public void retried(int rows) {
    retried.inc(rows);
  }

  @Override
  public void oversized() {
    oversized.inc();
  }

  @Override
  public void failed(RuntimeException cause) {
    try {
      mailbox.execute(
          () -> {
            throw Restarts.classify(cause);
          },
          "HBase write failure");
    } catch (RejectedExecutionException e) {
      LOG.debug("The task is already ending, and its last flush reports any failure", cause);
    }
  }
}
