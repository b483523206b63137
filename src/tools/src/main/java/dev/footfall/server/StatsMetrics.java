package dev.footfall.server;

import dev.footfall.stats.FeatureReport;
import dev.footfall.stats.ViewReport;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Turns reports into Prometheus gauges. Their labels name views and features, never a value. */
final class StatsMetrics {
  private enum Gauge {
    STATS_SAMPLED_ROWS("The number of rows in the view's latest sample."),
    STATS_SAMPLED_TIMESTAMP_SECONDS("When the view was last sampled."),
    STATS_HAS_BASELINE("1 if the view's sample was compared with a baseline."),
    FEATURE_NULL_RATIO("The share of the feature's known values that are NULL."),
    FEATURE_UNREADABLE_RATIO("The share of the sampled rows in which the feature is damaged."),
    FEATURE_QUANTILE("A quantile of the feature's values, sizes, or ages in seconds."),
    FEATURE_PSI("The feature's population stability index against the baseline."),
    FEATURE_DRIFTED("1 if the feature has drifted from the baseline.");

    private final String help;

    Gauge(String help) {
      this.help = help;
    }
  }

  private final Map<Gauge, GaugeSnapshot.Builder> gauges = new EnumMap<>(Gauge.class);

  private StatsMetrics() {}

  static List<GaugeSnapshot> of(List<ViewReport> reports) {
    StatsMetrics metrics = new StatsMetrics();
    reports.forEach(metrics::add);
    return metrics.gauges.values().stream().map(GaugeSnapshot.Builder::build).toList();
  }

  private void add(ViewReport report) {
    Labels view = Labels.of("view", report.view());
    set(Gauge.STATS_SAMPLED_ROWS, view, report.rows());
    set(Gauge.STATS_SAMPLED_TIMESTAMP_SECONDS, view, report.sampledAt().toEpochMilli() / 1e3);
    set(Gauge.STATS_HAS_BASELINE, view, report.baseline() == null ? 0 : 1);
    for (FeatureReport feature : report.features()) {
      Labels labels = view.add("feature", feature.feature());
      double unreadable = (double) feature.unreadable() / Math.max(1, report.rows());
      set(Gauge.FEATURE_UNREADABLE_RATIO, labels, unreadable);
      FeatureReport.Outline now = feature.now();
      if (now != null) {
        set(Gauge.FEATURE_NULL_RATIO, labels, now.nullShare());
        now.quantiles()
            .forEach(
                (level, value) ->
                    set(Gauge.FEATURE_QUANTILE, labels.add("quantile", level), value));
      }
      Double psi = feature.drift().psi();
      if (psi != null) {
        set(Gauge.FEATURE_PSI, labels, psi);
        set(Gauge.FEATURE_DRIFTED, labels, feature.hasDrifted() ? 1 : 0);
      }
    }
  }

  private void set(Gauge gauge, Labels labels, double value) {
    gauges
        .computeIfAbsent(
            gauge,
            unused ->
                GaugeSnapshot.builder()
                    .name("footfall_" + gauge.name().toLowerCase(Locale.ROOT))
                    .help(gauge.help))
        .dataPoint(GaugeDataPointSnapshot.builder().labels(labels).value(value).build());
  }
}
