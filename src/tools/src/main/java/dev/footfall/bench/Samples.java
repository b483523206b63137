package dev.footfall.bench;

import java.util.List;

/**
 * Repeated measurements of one quantity, in ascending order. The statistics need at least one
 * value.
 */
record Samples(List<Double> values) {
  Samples {
    values = values.stream().sorted().toList();
  }

  double median() {
    return (values.get((values.size() - 1) / 2) + values.get(values.size() / 2)) / 2;
  }

  /**
   * Returns the smallest value such that at least this share of all values are less than or equal
   * to it.
   */
  double percentile(double share) {
    return values.get(Math.max(0, (int) Math.ceil(share * values.size()) - 1));
  }
}
