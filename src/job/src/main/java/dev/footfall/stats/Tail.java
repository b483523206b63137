package dev.footfall.stats;

import dev.footfall.stats.FeatureSample.Count;
import java.util.ArrayList;
import java.util.List;

/**
 * The numbers beyond a limit that few of a baseline's numbers pass. It is stored as JSON.
 *
 * <p>Zeros are left out, so a sum that is 0 for most keys has the same tails as one that is NULL.
 */
record Tail(boolean upper, double limit, Count count) {
  /** How far beyond the 1st and 99th percentiles the limits are. */
  private static final List<Integer> FACTORS = List.of(1, 2, 4, 8);

  static List<Tail> of(FeatureSample sample) {
    List<Tail> tails = new ArrayList<>();
    Quantiles.of(sample.numbers().filter(each -> each.rounded() != 0))
        .ifPresent(
            quantiles -> {
              for (int factor : FACTORS) {
                tails.add(beyond(true, quantiles.near(99), factor, sample));
                tails.add(beyond(false, quantiles.near(1), factor, sample));
              }
            });
    return tails.stream().filter(tail -> Double.isFinite(tail.limit())).toList();
  }

  /** Returns how many numbers a tail's share is a share of. */
  static int candidates(FeatureSample sample) {
    return (int) sample.numbers().filter(each -> each.rounded() != 0).count();
  }

  Count in(FeatureSample sample) {
    return count(upper, limit, sample);
  }

  private static Tail beyond(boolean upper, double quantile, int factor, FeatureSample sample) {
    double limit = upper == (quantile > 0) ? quantile * factor : quantile / factor;
    return new Tail(upper, limit, count(upper, limit, sample));
  }

  private static Count count(boolean upper, double limit, FeatureSample sample) {
    return sample.count(value -> value != 0 && (upper ? value > limit : value < limit));
  }
}
