package dev.footfall.stats;

import dev.footfall.stats.Bins.Histogram;
import dev.footfall.stats.FeatureSample.Count;
import java.util.Comparator;
import java.util.Optional;
import org.apache.commons.math3.distribution.ChiSquaredDistribution;
import org.apache.commons.math3.distribution.HypergeometricDistribution;
import org.jspecify.annotations.Nullable;

/**
 * How a feature differs from its baseline. It has drifted if its population stability index is
 * high, if one of its tails has grown, or if it has lost all its values. The change must also be
 * too large to be chance.
 *
 * @param psi null if the feature was not compared
 * @param reason why it has drifted, or was not compared in full
 */
public record Drift(Status status, @Nullable Double psi, @Nullable String reason) {
  /** With fewer independent rows, the approximations of the tests do not hold. */
  static final int FEWEST_CLUSTERS = 30;

  /** The chance that one test fails on two samples of one population, before the other guards. */
  private static final double SIGNIFICANCE = 1e-4;

  /** A tail of counts grows about as the traffic does, and a busy day is not a fault. */
  private static final double TAIL_GROWTH = 3;

  private static final double SMALLEST_TAIL_GAIN = 0.005;

  /** Is added to each bin, because an empty one would make the index infinite. */
  private static final double SMOOTHING = 0.5;

  /** Whether a feature has drifted, or else why that is not known. */
  public enum Status {
    STABLE,
    DRIFTED,
    FILLING,
    BEHIND,
    NO_BASELINE,
    REDEFINED,
    TOO_FEW_ROWS
  }

  private record Growth(Tail tail, double before, double now, double chance) {
    boolean isDrift() {
      return now >= TAIL_GROWTH * before
          && now - before >= SMALLEST_TAIL_GAIN
          && chance < SIGNIFICANCE;
    }

    String describe(Scale scale) {
      return "%s of the values other than 0 are %s %s, against %s in the baseline."
          .formatted(
              Figures.percent(now),
              tail.upper() ? "above" : "below",
              Figures.of(tail.limit(), scale),
              Figures.percent(before));
    }
  }

  static Drift unknown(Status status, String reason) {
    return new Drift(status, null, reason);
  }

  static Drift between(Distribution baseline, FeatureSample sample, double threshold) {
    if (Math.min(baseline.clusters(), sample.clusters()) < FEWEST_CLUSTERS) {
      return unknown(
          Status.TOO_FEW_ROWS,
          "The sample and the baseline each need %d independent keys.".formatted(FEWEST_CLUSTERS));
    }
    boolean onlyNulls = sample.scale().followsClock();
    Histogram counted = baseline.bins().count(sample);
    Histogram before = onlyNulls ? baseline.histogram().ofNulls() : baseline.histogram();
    Histogram now = onlyNulls ? counted.ofNulls() : counted;
    double psi = psi(before, now);
    Optional<String> reason =
        psi >= threshold && psi > noise(before, now)
            ? Optional.of(largestMove(baseline, counted, sample))
            : grownTail(baseline, sample)
                .map(growth -> growth.describe(sample.scale()))
                .or(() -> absence(baseline, sample, counted));
    return reason.isPresent()
        ? new Drift(Status.DRIFTED, psi, reason.get())
        : new Drift(
            Status.STABLE, psi, onlyNulls ? "Of times, only the NULLs are compared." : null);
  }

  private static double psi(Histogram before, Histogram now) {
    double psi = 0;
    for (int bin = 0; bin < now.counts().size(); bin++) {
      psi += term(before, now, bin);
    }
    return psi;
  }

  private static double term(Histogram before, Histogram now, int bin) {
    if (isEmpty(before, now, bin)) {
      return 0;
    }
    double expected = (before.counts().get(bin) + SMOOTHING) / before.rows();
    double actual = (now.counts().get(bin) + SMOOTHING) / now.rows();
    return (actual - expected) * Math.log(actual / expected);
  }

  private static boolean isEmpty(Histogram before, Histogram now, int bin) {
    return before.counts().get(bin) + now.counts().get(bin) == 0;
  }

  /**
   * Returns the highest index that chance explains. For samples of n and m rows from one
   * population, the index is about (1/n + 1/m) times a chi-squared variable.
   */
  private static double noise(Histogram before, Histogram now) {
    int freedom = -1;
    for (int bin = 0; bin < now.counts().size(); bin++) {
      freedom += isEmpty(before, now, bin) ? 0 : 1;
    }
    return (before.designEffect() / before.rows() + now.designEffect() / now.rows())
        * new ChiSquaredDistribution(null, Math.max(1, freedom))
            .inverseCumulativeProbability(1 - SIGNIFICANCE);
  }

  private static String largestMove(Distribution baseline, Histogram now, FeatureSample sample) {
    Histogram before = baseline.histogram();
    int largest = now.counts().size() - 1;
    for (int bin = 0; bin < now.counts().size() && !sample.scale().followsClock(); bin++) {
      largest = term(before, now, bin) > term(before, now, largest) ? bin : largest;
    }
    return "%s of the rows are in the bin %s, against %s in the baseline."
        .formatted(
            Figures.percent(now.share(largest)),
            baseline.bins().labels(sample).get(largest),
            Figures.percent(before.share(largest)));
  }

  /** A feature that few rows had can vanish with a low index, and then it has no tails. */
  private static Optional<String> absence(
      Distribution baseline, FeatureSample sample, Histogram now) {
    Histogram before = baseline.histogram();
    boolean numeric = sample.scale().givesNumbers();
    if ((numeric ? Tail.candidates(sample) : now.values()) > 0) {
      return Optional.empty();
    }
    int had = numeric ? baseline.nonZero() : before.values();
    double effect = Math.max(before.designEffect(), now.designEffect());
    return chance(had, before.rows(), 0, now.rows(), effect) < SIGNIFICANCE
        ? Optional.of(
            "No row has a value%s, against %s in the baseline."
                .formatted(
                    numeric ? " other than 0" : "", Figures.percent((double) had / before.rows())))
        : Optional.empty();
  }

  private static Optional<Growth> grownTail(Distribution baseline, FeatureSample sample) {
    int candidates = Tail.candidates(sample);
    return baseline.tails().stream()
        .filter(tail -> candidates > 0)
        .map(tail -> growth(tail, baseline.nonZero(), tail.in(sample), candidates))
        .filter(Growth::isDrift)
        .min(Comparator.comparingDouble(Growth::chance));
  }

  private static Growth growth(Tail tail, int ofBefore, Count now, int ofNow) {
    Count before = tail.count();
    double effect = Math.max(before.designEffect(), now.designEffect());
    return new Growth(
        tail,
        (double) before.rows() / ofBefore,
        (double) now.rows() / ofNow,
        chance(now.rows(), ofNow, before.rows(), ofBefore, effect));
  }

  /**
   * Returns the chance that one share is so far above another. It is Fisher's exact test, of counts
   * that are scaled down by the design effect.
   */
  private static double chance(int more, int ofMore, int fewer, int ofFewer, double effect) {
    int hits = (int) (more / effect);
    int allHits = hits + (int) Math.ceil(fewer / effect);
    int drawn = (int) Math.ceil(ofMore / effect);
    int all = drawn + (int) Math.ceil(ofFewer / effect);
    return new HypergeometricDistribution(null, all, allHits, drawn)
        .upperCumulativeProbability(hits);
  }
}
