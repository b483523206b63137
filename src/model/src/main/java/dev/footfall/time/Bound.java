package dev.footfall.time;

import java.io.Serializable;

/**
 * One moving edge: {@code AGO(length, step)}.
 *
 * @param after whether the edge lies just after that instant, as for {@code >} and {@code <=},
 *     rather than just before it, as for {@code >=} and {@code <}
 */
public record Bound(long length, Step step, boolean after) implements Serializable {

  /** Throws IllegalArgumentException with a message for users. */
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

  /** The first instant on the later side of this edge, when the clock reads {@code now}. */
  public long edge(long now) {
    long instant =
        step instanceof LocalDays
            ? step.start(step.cell(now) - length / Durations.DAY)
            : step.floor(now - length);
    return instant + shift();
  }

  /** The first clock reading at which the instant lies before this edge. */
  public long passes(long instant) {
    long cell = step.cell(instant - shift()) + 1;
    return step instanceof LocalDays
        ? step.start(cell + length / Durations.DAY)
        : step.start(cell) + length;
  }

  /** The latest place at or before the instant where this edge can stand. */
  long floor(long instant) {
    return step.floor(instant - shift()) + shift();
  }

  private long shift() {
    return after ? 1 : 0;
  }

  String sql() {
    String stepText = step.millis() == 1 ? "" : ", '" + Durations.format(step.millis()) + "'";
    return "AGO('" + Durations.format(length) + "'" + stepText + ")";
  }
}
