package dev.footfall.skew;

import dev.footfall.feature.View;
import dev.footfall.window.Projection;
import dev.footfall.window.TrialWindows;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Judges the reads of a stored view, one key at a time. One pass through the key's changes gives
 * the value at each request's time. A second pass looks for an explanation of each value that
 * differs.
 */
final class ViewReplay {
  /** Says whether something outside the stored changes can account for a difference. */
  @FunctionalInterface
  interface Excuses {
    @Nullable Doubt of(Read read, int feature);
  }

  private final Map<String, CheckedFeature> features = new HashMap<>();
  private final TrialWindows windows;
  private final Excuses excuses;

  ViewReplay(View view, Excuses excuses, ClassLoader userCode) {
    this.excuses = excuses;
    windows = new TrialWindows(view, userCode);
    Projection projection = new Projection(view, view.branches().get(0), userCode);
    for (int i = 0; i < view.features().size(); i++) {
      features.put(view.features().get(i).qualifier(), new CheckedFeature(view, i, projection));
    }
  }

  /** Gives a verdict to every column of these reads of one key. */
  void judge(String key, List<Read> reads, List<Change> changes) {
    List<Change> byTime = changes.stream().sorted(Change.BY_TIME).toList();
    List<Read> differing = new ArrayList<>();
    try (ReplayedKey state = new ReplayedKey(windows, key)) {
      int next = 0;
      for (Read read :
          reads.stream().sorted(Comparator.comparingLong(each -> each.times.now())).toList()) {
        while (next < byTime.size() && byTime.get(next).time() < read.times.now()) {
          state.apply(byTime.get(next++));
        }
        if (differs(read, state.valuesAt(read.times.now()))) {
          differing.add(read);
        }
      }
    }
    if (!differing.isEmpty()) {
      explain(key, differing, byTime);
    }
  }

  private boolean differs(Read read, @Nullable Object[] values) {
    boolean differs = false;
    for (int column = 0; column < read.verdicts.length; column++) {
      CheckedFeature feature = feature(read, column);
      if (read.expect(column, values[feature.index], feature.scored)) {
        Doubt doubt = feature.approximate ? Doubt.APPROXIMATE : excuses.of(read, feature.index);
        read.verdicts[column] = doubt == null ? null : new Verdict.Unjudged(doubt);
        differs |= doubt == null;
      }
    }
    return differs;
  }

  /** Changes that every remaining read has in its row are applied once, and for good. */
  private void explain(String key, List<Read> reads, List<Change> byTime) {
    long[] confirmedBefore = new long[reads.size()];
    long[] asOf = new long[reads.size()];
    long leastConfirmed = Long.MAX_VALUE;
    long leastAsOf = Long.MAX_VALUE;
    for (int i = reads.size() - 1; i >= 0; i--) {
      Read.Times times = reads.get(i).times;
      leastConfirmed = Math.min(leastConfirmed, times.confirmedBefore());
      leastAsOf = Math.min(leastAsOf, times.hasRow() ? times.earliest() : Long.MAX_VALUE);
      confirmedBefore[i] = leastConfirmed;
      asOf[i] = leastAsOf;
    }
    Deque<Change> future = new ArrayDeque<>(byTime);
    List<Change> open = new ArrayList<>();
    try (ReplayedKey state = new ReplayedKey(windows, key)) {
      for (int i = 0; i < reads.size(); i++) {
        Read read = reads.get(i);
        while (!future.isEmpty() && future.getFirst().time() <= read.times.latest()) {
          open.add(future.removeFirst());
        }
        List<Change> stillOpen = new ArrayList<>();
        for (Change change : open) {
          if (change.arrival().settled() < confirmedBefore[i] && change.time() < asOf[i]) {
            state.apply(change);
          } else {
            stillOpen.add(change);
          }
        }
        open = stillOpen;
        explain(read, state, open, byTime);
      }
    }
  }

  private void explain(Read read, ReplayedKey state, List<Change> open, List<Change> all) {
    for (int column = 0; column < read.verdicts.length; column++) {
      if (read.verdicts[column] == null) {
        read.verdicts[column] =
            new StateSearch(read, column, feature(read, column), state, open, all).verdict();
      }
    }
  }

  private CheckedFeature feature(Read read, int column) {
    return Objects.requireNonNull(features.get(read.input.columns().get(column).name()));
  }
}
