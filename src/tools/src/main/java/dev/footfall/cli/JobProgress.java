package dev.footfall.cli;

import dev.footfall.pipeline.runtime.RunReport;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.JobListener;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Shows the counts of a bounded job at intervals, until it is closed. */
final class JobProgress implements JobListener, AutoCloseable {
  private static final Duration FOR_PEOPLE = Duration.ofSeconds(5);
  private static final Duration FOR_PROGRAMS = Duration.ofSeconds(1);
  private static final long CANCEL_SECONDS = 5;

  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final Messages messages;
  private boolean closed;
  private volatile @Nullable JobClient watched;

  JobProgress(Messages messages) {
    this.messages = messages;
  }

  void watch(JobClient job) {
    watched = job;
    long interval = (messages.json() ? FOR_PROGRAMS : FOR_PEOPLE).toMillis();
    messages.send("started", Messages.object().put("job", job.getJobID().toString()));
    var unused =
        timer.scheduleWithFixedDelay(() -> poll(job), interval, interval, TimeUnit.MILLISECONDS);
  }

  /** Cancels the job if it still runs. On a cluster, it would otherwise outlive this process. */
  void cancel() {
    JobClient job = watched;
    try {
      if (job != null) {
        job.cancel().get(CANCEL_SECONDS, TimeUnit.SECONDS);
      }
    } catch (ExecutionException | TimeoutException | IllegalStateException over) {
      LoggerFactory.getLogger(JobProgress.class)
          .debug("The job has ended, or cannot be reached", over);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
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
