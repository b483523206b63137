package dev.footfall.pipeline.runtime;

import dev.footfall.event.Rejection;
import java.util.function.Supplier;
import org.apache.flink.api.common.accumulators.ListAccumulator;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts a task's accepted records whose evaluation failed in some view or feature. */
public final class LeftOutLog {
  private static final Logger LOG = LoggerFactory.getLogger(LeftOutLog.class);
  private static final long LOG_PAUSE_MILLIS = 10 * 60_000;

  private final Counts.Count count;
  private final RuntimeContext runtime;
  private long loggedAt;

  public LeftOutLog(Counts counts, RuntimeContext runtime) {
    this.runtime = runtime;
    count = counts.of(RunReport.LEFT_OUT);
  }

  /** Counts a record. The first is kept as the example. */
  public void add(Supplier<String> location, Rejection cause) {
    count.increment();
    if (loggedAt == 0) {
      ListAccumulator<String> example = new ListAccumulator<>();
      example.add(location.get() + ": " + cause.detail());
      runtime.addAccumulator(RunReport.EXAMPLE + RunReport.LEFT_OUT, example);
    }

    long wall = System.currentTimeMillis();
    if (wall - loggedAt >= LOG_PAUSE_MILLIS) {
      loggedAt = wall;
      // The cause's detail is not logged, because it may quote the record and logs cannot be
      // erased.
      LOG.warn(
          "Records are left out of some features ({}), such as the one at {}. `footfall status` shows a cause.",
          cause.reason().code(),
          location.get());
    }
  }
}
