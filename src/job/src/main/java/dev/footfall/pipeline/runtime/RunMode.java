package dev.footfall.pipeline.runtime;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Says whether a run ends, at which as-of time, and when it emits rows.
 *
 * @param bounded whether the input ends. If it does, the as-of time never follows the wall clock on
 *     an idle topic.
 * @param asOf the final as-of time of a bounded run; null for just after the last event
 * @param live whether rows are emitted as they change, rather than once at the end
 */
public record RunMode(boolean bounded, @Nullable Long asOf, boolean live) implements Serializable {
  public static final RunMode STREAMING = new RunMode(false, null, true);

  public static RunMode untilCaughtUp(@Nullable Long asOf) {
    return new RunMode(true, asOf, true);
  }

  public static RunMode once(@Nullable Long asOf) {
    return new RunMode(true, asOf, false);
  }

  /** Returns the instant at or after which events enter no view. */
  public long limit() {
    return asOf == null ? Long.MAX_VALUE : asOf;
  }
}
