package dev.footfall.time;

import java.io.Serializable;

/**
 * One bound of a window, written {@code AGO(length, step)}. Its instant is the as-of time minus the
 * length, rounded down to the step. Its <em>edge</em> is the first millisecond on the later side of
 * the bound.
 *
 * @param after whether the edge is just after the instant, as for {@code >} and {@code <=}, rather
 *     than at the instant, as for {@code >=} and {@code <}
 */
public record Bound(long length, Step step, boolean after) implements Serializable {

  /** Throws IllegalArgumentException, with a message for users, for an invalid length. */
  public Bound {
    if (length < 0) {
      throw new IllegalArgumentException("a time bound cannot lie in the future");
    }
    if (step instanceof LocalDays && length % Durations.DAY != 0) {
      throw new IllegalArgumentException(
          "with the step '1d' the length is whole days, but it is '"
              + Durations.format(length)
              + "'; use a smaller step, such as '1h'");
    }
  }

  /** Returns the edge at the as-of time {@code now}. */
  public long edge(long now) {
    long instant =
        step instanceof LocalDays
            ? step.start(step.interval(now) - length / Durations.DAY)
            : step.floor(now - length);
    return instant + shift();
  }

  /** Returns the first as-of time at which the instant is before the edge. */
  long passes(long instant) {
    long interval = step.interval(instant - shift()) + 1;
    return step instanceof LocalDays
        ? step.start(interval + length / Durations.DAY)
        : step.start(interval) + length;
  }

  /** Returns the latest possible edge that is at or before the instant. */
  long floor(long instant) {
    return step.floor(instant - shift()) + shift();
  }

  /** Returns the first possible edge after the instant. */
  long next(long instant) {
    return step.next(instant - shift()) + shift();
  }

  private long shift() {
    return after ? 1 : 0;
  }

  String sql() {
    String stepText = step.millis() == 1 ? "" : ", '" + Durations.format(step.millis()) + "'";
    return "AGO('" + Durations.format(length) + "'" + stepText + ")";
  }
}
