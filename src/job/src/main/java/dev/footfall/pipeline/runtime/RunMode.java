package dev.footfall.pipeline.runtime;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * How a run treats time.
 *
 * @param bounded whether the input ends, so that there is no quiet time
 * @param asOf where a bounded run's clock ends; null for just after the last event
 * @param live whether rows are written as they change, rather than once at the end
 */
public record RunMode(boolean bounded, @Nullable Long asOf, boolean live) implements Serializable {
  public static final RunMode STREAMING = new RunMode(false, null, true);

  public static RunMode untilCaughtUp(@Nullable Long asOf) {
    return new RunMode(true, asOf, true);
  }

  public static RunMode once(@Nullable Long asOf) {
    return new RunMode(true, asOf, false);
  }

  /** Events at or after this instant enter no view. */
  public long limit() {
    return asOf == null ? Long.MAX_VALUE : asOf;
  }
}
