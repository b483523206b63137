package dev.footfall.bench;

import java.util.List;

/** Repeated measurements of one thing. There is at least one. */
record Samples(List<Double> values) {
  Samples {
    values = values.stream().sorted().toList();
  }

  double median() {
    return (values.get((values.size() - 1) / 2) + values.get(values.size() / 2)) / 2;
  }

  /** The least value that this share of all values do not exceed. */
  double percentile(double share) {
    return values.get(Math.max(0, (int) Math.ceil(share * values.size()) - 1));
  }
}
