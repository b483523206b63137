package dev.footfall.stats;

import dev.footfall.stats.Bins.Histogram;
import java.util.List;
import java.util.Map;

/**
 * All that is kept of one feature's sample. It is stored as JSON.
 *
 * @param fingerprint the definition that the values had
 * @param clusters the number of independently sampled groups of rows
 * @param nonZero the number of values that the tails are part of
 */
record Distribution(
    String fingerprint,
    int clusters,
    int nulls,
    Map<String, Double> quantiles,
    Bins bins,
    Histogram histogram,
    int nonZero,
    List<Tail> tails) {
  static Distribution of(FeatureSample sample, String fingerprint) {
    Bins bins = Bins.of(sample);
    return new Distribution(
        fingerprint,
        sample.clusters(),
        sample.nulls(),
        Quantiles.of(sample.numbers()).map(Quantiles::reported).orElse(Map.of()),
        bins,
        bins.count(sample),
        Tail.candidates(sample),
        sample.scale().followsClock() ? List.of() : Tail.of(sample));
  }

  double nullShare() {
    return (double) nulls / histogram.rows();
  }
}
