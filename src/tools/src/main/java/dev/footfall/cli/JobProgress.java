package dev.footfall.cli;

import dev.footfall.pipeline.runtime.RunReport;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.JobListener;
import org.jspecify.annotations.Nullable;

/** Shows the counts of a bounded job at intervals, until it is closed. */
final class JobProgress implements JobListener, AutoCloseable {
  private static final Duration FOR_PEOPLE = Duration.ofSeconds(5);
  private static final Duration FOR_PROGRAMS = Duration.ofSeconds(1);

  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final Messages messages;
  private boolean closed;

  JobProgress(Messages messages) {
    this.messages = messages;
  }

  void watch(JobClient job) {
    long interval = (messages.json() ? FOR_PROGRAMS : FOR_PEOPLE).toMillis();
    messages.send("started", Messages.object().put("job", job.getJobID().toString()));
    var unused =
        timer.scheduleWithFixedDelay(() -> poll(job), interval, interval, TimeUnit.MILLISECONDS);
  }

  @Override
  public void onJobSubmitted(@Nullable JobClient job, @Nullable Throwable failure) {
    if (job != null) {
      watch(job);
    }
  }

  @Override
  public void onJobExecuted(@Nullable JobExecutionResult result, @Nullable Throwable failure) {
    close();
  }

  @Override
  public synchronized void close() {
    closed = true;
    timer.shutdownNow();
  }

  private void poll(JobClient job) {
    var unused = job.getAccumulators().thenApply(RunReport::of).thenAccept(this::show);
  }

  /** An answer that comes after the end must not follow the final counts. */
  private synchronized void show(RunReport soFar) {
    if (!closed) {
      messages.progress(soFar);
    }
  }
}
