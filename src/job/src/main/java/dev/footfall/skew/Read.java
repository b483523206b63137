package dev.footfall.skew;

import dev.footfall.feature.RequestView;
import dev.footfall.schema.ViewKey;
import dev.footfall.serving.Answer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One stored row as a request read it, and what the check has found out about each column. */
final class Read {
  /** How far the clocks of the server, the brokers, HBase and the job may be apart. */
  static final long CLOCK_MARGIN = 2_000;

  /** A missing row has no as-of time. Its deletion is taken to be at most this far out of date. */
  private static final long OVERDUE_MILLIS = 3_600_000;

  final RequestView.Input input;
  final List<String> key;
  final Times times;

  /** It is null for a row that the request would have read, if an earlier join had been current. */
  final @Nullable Object @Nullable [] served;

  final @Nullable Object[] expected;
  final @Nullable Verdict[] verdicts;

  /** When a request was made and answered, and the times that {@link Answer.InputRow} describes. */
  record Times(long now, long answeredAt, long asOf, long currentAt) {
    boolean hasRow() {
      return asOf != Answer.NO_ROW;
    }

    /** The job had applied every change that was settled before this time. */
    long confirmedBefore() {
      return Math.min(currentAt, now) - CLOCK_MARGIN;
    }

    /**
     * Returns since when the job can have had a change that it lacked. The heartbeat corrects an
     * arrival time that a producer has dated too early.
     */
    long missedSince(long knownAt) {
      return Math.max(knownAt, confirmedBefore());
    }

    /** The job had nothing that arrived after this time, or is dated after it. */
    long latest() {
      return answeredAt + CLOCK_MARGIN;
    }

    /** The earliest instant for which the row's values can have been computed. */
    long earliest() {
      return Math.max(
          0, hasRow() ? Math.min(asOf, latest()) : Math.min(currentAt, now) - OVERDUE_MILLIS);
    }
  }

  Read(
      RequestView.Input input,
      List<String> key,
      Times times,
      @Nullable Object @Nullable [] served) {
    this.input = input;
    this.key = key;
    this.times = times;
    this.served = served;
    expected = served == null ? new Object[input.columns().size()] : served.clone();
    verdicts = new Verdict[expected.length];
  }

  String stateKey() {
    return ViewKey.of(key.toArray());
  }

  /** Gives up on the columns that have no verdict yet. */
  void giveUp(Doubt doubt) {
    Arrays.setAll(verdicts, i -> verdicts[i] == null ? new Verdict.Unjudged(doubt) : verdicts[i]);
  }

  /** Records the value at the request's time. Returns whether a difference has to be explained. */
  boolean expect(int column, @Nullable Object value, boolean scored) {
    if (verdicts[column] != null) {
      return false;
    }
    expected[column] = value;
    boolean same = served == null || isServed(column, value, scored);
    verdicts[column] = same ? Verdict.SAME : null;
    return !same;
  }

  boolean isServed(int column, @Nullable Object value, boolean scored) {
    return served != null
        && SameValue.holds(input.columns().get(column).type(), served[column], value, scored);
  }
}
