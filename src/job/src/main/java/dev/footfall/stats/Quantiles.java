package dev.footfall.stats;

import dev.footfall.stats.FeatureSample.Observation;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.descriptive.rank.Percentile;

/** The quantiles of some numbers, without the extremes, which belong to a few owners. */
final class Quantiles {
  private static final List<Integer> REPORTED = List.of(1, 5, 25, 50, 75, 95, 99);

  /** R_1 never interpolates, so the quantiles of whole numbers are whole. */
  private final Percentile percentile =
      new Percentile().withEstimationType(Percentile.EstimationType.R_1);

  private final double lowest;
  private final double highest;

  private Quantiles(List<Observation> numbers, double lowest, double highest) {
    percentile.setData(numbers.stream().mapToDouble(Observation::rounded).toArray());
    this.lowest = lowest;
    this.highest = highest;
  }

  /** Returns empty if no number has a crowd on both sides. */
  static Optional<Quantiles> of(Stream<Observation> observations) {
    List<Observation> numbers = observations.toList();
    Comparator<Observation> ascending = Comparator.comparingDouble(Observation::rounded);
    double lowest = endOfCrowd(numbers, ascending);
    double highest = endOfCrowd(numbers, ascending.reversed());
    return lowest <= highest
        ? Optional.of(new Quantiles(numbers, lowest, highest))
        : Optional.empty();
  }

  /** Returns the quantile, or the nearest number to it that is not an extreme. */
  double near(int percent) {
    return Math.max(lowest, Math.min(highest, percentile.evaluate(percent)));
  }

  /** Returns the usual quantiles that are not extremes, by their level, such as {@code 0.5}. */
  Map<String, Double> reported() {
    Map<String, Double> reported = new LinkedHashMap<>();
    for (int percent : REPORTED) {
      double value = percentile.evaluate(percent);
      if (lowest <= value && value <= highest) {
        reported.put(Double.toString(percent / 100.0), value);
      }
    }
    return reported;
  }

  /** Returns the number at which a crowd of owners is complete, or NaN if there are too few. */
  private static double endOfCrowd(List<Observation> numbers, Comparator<Observation> order) {
    Set<String> owners = new HashSet<>();
    for (Observation each : numbers.stream().sorted(order).toList()) {
      owners.add(each.owner());
      if (owners.size() == FeatureSample.CROWD) {
        return each.rounded();
      }
    }
    return Double.NaN;
  }
}
