package dev.footfall.stats;

import dev.footfall.schema.Column;
import dev.footfall.stats.Bins.Histogram;
import dev.footfall.stats.Drift.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One feature's statistics, as the command and the server give them.
 *
 * @param rows the sampled rows in which the value is known
 * @param unreadable the sampled rows in which its cell is damaged
 * @param now null if no value is known
 * @param baseline null unless the baseline has the feature as it is defined now
 * @param bins the baseline's bins if there is one. A bin that is empty in both is left out.
 */
public record FeatureReport(
    String feature,
    String type,
    Scale scale,
    int rows,
    int unreadable,
    @Nullable Outline now,
    @Nullable Outline baseline,
    List<Frequent> frequent,
    List<Bin> bins,
    Drift drift) {
  private static final int MOST_FREQUENT = 5;

  /** The share of NULLs, and the quantiles of the other values by their level. */
  public record Outline(double nullShare, Map<String, Double> quantiles) {}

  /** A value, and the share of the rows that have it. */
  public record Frequent(String value, double share) {}

  /** The share of the rows that are in one bin. */
  public record Bin(String label, double share, @Nullable Double baselineShare) {}

  /** Describes a feature, given the {@code summary} of the same sample. */
  static FeatureReport of(
      Column column,
      RowSample sample,
      Summary summary,
      @Nullable Summary baseline,
      double threshold) {
    FeatureSample values = sample.feature(column);
    Distribution now = summary.features().get(column.name());
    Distribution stored = baseline == null ? null : baseline.features().get(column.name());
    String fingerprint = Objects.requireNonNull(sample.subject().fingerprints().get(column.name()));
    Distribution before =
        stored != null && stored.fingerprint().equals(fingerprint) ? stored : null;
    Drift drift;
    if (sample.subject().filling().contains(column.name())) {
      drift = Drift.unknown(Status.FILLING, "The job is still filling it.");
    } else if (sample.subject().behind().contains(column.name())) {
      drift = Drift.unknown(Status.BEHIND, "Its job is over an hour behind its topic.");
    } else if (stored == null) {
      drift =
          Drift.unknown(
              Status.NO_BASELINE,
              baseline == null ? "There is no baseline." : "The baseline does not have it.");
    } else if (before == null) {
      drift = Drift.unknown(Status.REDEFINED, "Its definition has changed since the baseline.");
    } else if (sample.reach() == RowSample.Reach.LOPSIDED) {
      drift = Drift.unknown(Status.TOO_FEW_ROWS, "The sample does not stand for the table.");
    } else {
      drift = Drift.between(before, values, threshold);
    }
    return new FeatureReport(
        column.name(),
        column.type().toString(),
        values.scale(),
        values.size(),
        values.unreadable(),
        outline(now),
        outline(before),
        values.frequent().entrySet().stream()
            .limit(MOST_FREQUENT)
            .map(each -> new Frequent(each.getKey(), (double) each.getValue() / values.size()))
            .toList(),
        now == null ? List.of() : bins(values, before == null ? now.bins() : before.bins(), before),
        drift);
  }

  public boolean hasDrifted() {
    return drift.status() == Status.DRIFTED;
  }

  private static @Nullable Outline outline(@Nullable Distribution distribution) {
    return distribution == null
        ? null
        : new Outline(distribution.nullShare(), distribution.quantiles());
  }

  private static List<Bin> bins(FeatureSample values, Bins bins, @Nullable Distribution before) {
    Histogram now = bins.count(values);
    List<String> labels = bins.labels(values);
    List<Bin> shares = new ArrayList<>();
    for (int bin = 0; bin < labels.size(); bin++) {
      double share = now.share(bin);
      Double earlier = before == null ? null : before.histogram().share(bin);
      if (share > 0 || (earlier != null && earlier > 0)) {
        shares.add(new Bin(labels.get(bin), share, earlier));
      }
    }
    return shares;
  }
}
