package dev.footfall.time;

import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The event times that an aggregate covers, which are those that satisfy all its bounds. The bounds
 * are sorted and deduplicated, so that equal windows are equal records.
 */
public record TimeWindow(List<Bound> lower, List<Bound> upper) implements Serializable {
  public static final long NEVER = Long.MAX_VALUE;

  private static final Comparator<Bound> ORDER =
      Comparator.comparingLong(Bound::length)
          .thenComparingLong(bound -> bound.step().millis())
          .thenComparing(Bound::after);

  public static final TimeWindow LIFETIME = new TimeWindow(List.of(), List.of());

  public TimeWindow {
    lower = lower.stream().distinct().sorted(ORDER).toList();
    upper = upper.stream().distinct().sorted(ORDER).toList();
  }

  /** Returns the times that are in both windows. */
  public TimeWindow within(TimeWindow other) {
    return new TimeWindow(
        Stream.concat(lower.stream(), other.lower.stream()).toList(),
        Stream.concat(upper.stream(), other.upper.stream()).toList());
  }

  /** Returns this window without an upper bound of NOW(), which every counted event meets. */
  public TimeWindow forEvents() {
    return new TimeWindow(
        lower,
        upper.stream().filter(bound -> bound.length() > 0 || bound.step().millis() > 1).toList());
  }

  /**
   * Returns the first instant in the window at {@code now}, or Long.MIN_VALUE with no lower bound.
   */
  public long start(long now) {
    long start = Long.MIN_VALUE;
    for (int i = 0; i < lower.size(); i++) {
      start = Math.max(start, lower.get(i).edge(now));
    }
    return start;
  }

  /** Returns the window's exclusive end at {@code now}, or Long.MAX_VALUE with no upper bound. */
  public long end(long now) {
    long end = Long.MAX_VALUE;
    for (int i = 0; i < upper.size(); i++) {
      end = Math.min(end, upper.get(i).edge(now));
    }
    return end;
  }

  /**
   * Returns the start of the instant's <em>slice</em>. A slice is a span of time that no edge ever
   * falls inside, so all its events enter and leave the window together.
   */
  public long slice(long instant) {
    long slice = Long.MIN_VALUE;
    for (int i = 0; i < lower.size(); i++) {
      slice = Math.max(slice, lower.get(i).floor(instant));
    }
    for (int i = 0; i < upper.size(); i++) {
      slice = Math.max(slice, upper.get(i).floor(instant));
    }
    return slice;
  }

  /** Returns the as-of time at which an event at this instant expires, or {@link #NEVER}. */
  public long leaves(long instant) {
    long leaves = NEVER;
    for (int i = 0; i < lower.size(); i++) {
      leaves = Math.min(leaves, lower.get(i).passes(instant));
    }
    return leaves;
  }

  /** Returns the first as-of time at which an event at this instant satisfies the upper bounds. */
  public long enters(long instant) {
    long enters = Long.MIN_VALUE;
    for (int i = 0; i < upper.size(); i++) {
      enters = Math.max(enters, upper.get(i).passes(instant));
    }
    return enters;
  }

  /** The window for people to read: its bounds as a SQL condition, or {@code all time}. */
  public String readable() {
    return equals(LIFETIME)
        ? "all time"
        : "event_time " + canonical().replace(" AND ", " AND event_time ");
  }

  /** The bounds as SQL, or {@code lifetime}. Fingerprints hash this text, so it must not change. */
  public String canonical() {
    String terms =
        Stream.concat(
                lower.stream().map(bound -> (bound.after() ? "> " : ">= ") + bound.sql()),
                upper.stream().map(bound -> (bound.after() ? "<= " : "< ") + bound.sql()))
            .collect(Collectors.joining(" AND "));
    return terms.isEmpty() ? "lifetime" : terms;
  }
}
