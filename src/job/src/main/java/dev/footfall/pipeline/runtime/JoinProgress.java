package dev.footfall.pipeline.runtime;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.runtime.taskexecutor.GlobalAggregateManager;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries one number from the last join operator back to the source: the wall time before which
 * every version that reached Kafka is in the joins' state. A job graph has no edge in that
 * direction, so the number goes through an aggregate in the JobManager. The calls run in the
 * background.
 *
 * <p>The aggregate outlives a restart of the tasks, so a reader must not trust a time from before
 * its own start.
 */
public final class JoinProgress {
  public static final long UNKNOWN = Long.MIN_VALUE;

  private static final Logger LOG = LoggerFactory.getLogger(JoinProgress.class);

  /**
   * A report is a task's index and its time, as an array, because Flink's RPC cannot load the job's
   * classes. A reader sends {@link #UNKNOWN}, which changes nothing.
   */
  private record Slowest(int tasks) implements AggregateFunction<long[], Map<Integer, Long>, Long> {
    @Override
    public Map<Integer, Long> createAccumulator() {
      return new HashMap<>();
    }

    @Override
    public Map<Integer, Long> add(long[] report, Map<Integer, Long> byTask) {
      byTask.merge((int) report[0], report[1], Math::max);
      return byTask;
    }

    @Override
    public Long getResult(Map<Integer, Long> byTask) {
      return IntStream.range(0, tasks)
          .mapToLong(task -> byTask.getOrDefault(task, UNKNOWN))
          .min()
          .orElse(UNKNOWN);
    }

    @Override
    public Map<Integer, Long> merge(Map<Integer, Long> one, Map<Integer, Long> other) {
      other.forEach((task, upTo) -> one.merge(task, upTo, Math::max));
      return one;
    }
  }

  private final String name;
  private final GlobalAggregateManager aggregates;
  private final JobMetadata background;
  private final int task;
  private final int tasks;
  private Future<?> call = CompletableFuture.completedFuture(true);
  private volatile long slowest = UNKNOWN;

  /** Creates one task's end. The intake and join operators must have the same parallelism. */
  public JoinProgress(String name, StreamingRuntimeContext runtime, JobMetadata background) {
    this.name = name;
    this.background = background;
    aggregates = runtime.getGlobalAggregateManager();
    task = runtime.getTaskInfo().getIndexOfThisSubtask();
    tasks = runtime.getTaskInfo().getNumberOfParallelSubtasks();
  }

  /** Returns a name for a new graph, since one SQL query may hold several. */
  public static String newName() {
    return "footfall-joins-" + UUID.randomUUID();
  }

  /** Reports a join task's time, unless the previous call is still running. */
  public void report(long upTo) {
    if (call.isDone()) {
      call = background.runInBackground(() -> exchange(new long[] {task, upTo}));
    }
  }

  /** Asks for a newer {@link #slowest}. */
  public void refresh() {
    report(UNKNOWN);
  }

  /** Returns the time of the slowest join task, as of the last call. */
  public long slowest() {
    return slowest;
  }

  public void close() {
    call.cancel(true);
  }

  private void exchange(long[] report) {
    try {
      slowest = aggregates.updateGlobalAggregate(name, report, new Slowest(tasks));
    } catch (IOException e) {
      LOG.warn("Joined events wait until the JobManager answers: {}", e.toString());
    }
  }
}
