package dev.footfall.stats;

import dev.footfall.schema.Column;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that is kept of a view's sample, which makes it a baseline for later ones. It is stored as
 * JSON.
 *
 * @param file the name of the training set that was sampled, or null if the table was
 * @param sampledAt in epoch milliseconds
 * @param features by qualifier. A feature of which no value was known is left out.
 */
public record Summary(
    @Nullable String file, long sampledAt, int rows, Map<String, Distribution> features) {
  static Summary of(RowSample sample, @Nullable String file) {
    Map<String, Distribution> features = new LinkedHashMap<>();
    for (Column column : sample.subject().view().features()) {
      FeatureSample values = sample.feature(column);
      if (Subject.isFeature(column) && values.size() > 0) {
        String fingerprint = sample.subject().fingerprints().get(column.name());
        features.put(column.name(), Distribution.of(values, Objects.requireNonNull(fingerprint)));
      }
    }
    return new Summary(file, sample.at().toEpochMilli(), sample.rows().size(), features);
  }

  /** Returns the part of this summary of the sample that is fit to be a baseline, if any is. */
  Optional<Summary> asBaseline(RowSample sample) {
    Map<String, Distribution> fit = new LinkedHashMap<>(features);
    fit.keySet().removeAll(sample.subject().behind());
    return fit.isEmpty()
            || rows < Drift.FEWEST_CLUSTERS
            || sample.reach() == RowSample.Reach.LOPSIDED
        ? Optional.empty()
        : Optional.of(new Summary(file, sampledAt, rows, fit));
  }
}
