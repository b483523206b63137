package dev.footfall.deploy;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.metrics.Histogram;
import org.apache.flink.metrics.LogicalScopeProvider;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/** Records the series that Flink's Prometheus reporter would show, without opening a port. */
public final class RecordingReporter implements MetricReporterFactory, MetricReporter {
  record Series(String name, Map<String, String> labels) {}

  /** The recorded series. The field is static because Flink creates the reporter instances. */
  static final Set<Series> SERIES = ConcurrentHashMap.newKeySet();

  private static final List<String> QUANTILES =
      List.of("0.5", "0.75", "0.95", "0.98", "0.99", "0.999");

  static String sanitize(String text) {
    return text.replaceAll("[^a-zA-Z0-9:_]", "_");
  }

  @Override
  public void notifyOfAddedMetric(Metric metric, String shortName, MetricGroup group) {
    String scope =
        LogicalScopeProvider.castFrom(group).getLogicalScope(RecordingReporter::sanitize, '_');
    String name = "flink_" + scope + "_" + sanitize(shortName);
    Map<String, String> labels = new HashMap<>();
    group
        .getAllVariables()
        .forEach(
            (key, value) -> labels.put(sanitize(key.replaceAll("^<|>$", "")), sanitize(value)));
    if (metric instanceof Histogram) {
      SERIES.add(new Series(name + "_count", Map.copyOf(labels)));
      for (String quantile : QUANTILES) {
        labels.put("quantile", quantile);
        SERIES.add(new Series(name, Map.copyOf(labels)));
      }
    } else {
      SERIES.add(new Series(name, labels));
    }
  }

  @Override
  public MetricReporter createMetricReporter(Properties properties) {
    return this;
  }

  @Override
  public void notifyOfRemovedMetric(Metric metric, String shortName, MetricGroup group) {}

  @Override
  public void open(MetricConfig config) {}

  @Override
  public void close() {}
}
