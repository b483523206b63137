package dev.footfall.cluster;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.runtime.jobgraph.JobVertexID;
import org.apache.flink.runtime.rest.messages.JobIDPathParameter;
import org.apache.flink.runtime.rest.messages.JobVertexIdPathParameter;
import org.apache.flink.runtime.rest.messages.job.JobDetailsInfo;
import org.apache.flink.runtime.rest.messages.job.metrics.AggregatedMetric;
import org.apache.flink.runtime.rest.messages.job.metrics.AggregatedSubtaskMetricsHeaders;
import org.apache.flink.runtime.rest.messages.job.metrics.AggregatedSubtaskMetricsParameters;
import org.apache.flink.runtime.rest.messages.job.metrics.MetricsFilterParameter;
import org.jspecify.annotations.Nullable;

/**
 * Fetches the metrics that {@link JobHealth} needs from Flink's REST API, and aggregates them over
 * all of a job's tasks.
 */
final class JobMetrics {
  private static final String WANTED =
      ".*\\.footfall\\.(lag_records|clock_lag_ms|freshness_ms_median|freshness_ms_p99"
          + "|freshness_sampled_from|freshness_sampled_to|recent_rejections|wall_clock_ms)";

  private final List<AggregatedMetric> metrics = new ArrayList<>();

  JobMetrics(FlinkCluster cluster, JobDetailsInfo job) {
    for (JobDetailsInfo.JobVertexDetailsInfo vertex : job.getJobVertexInfos()) {
      List<String> names =
          fetch(cluster, job.getJobId(), vertex.getJobVertexID(), List.of()).stream()
              .map(AggregatedMetric::getId)
              .filter(name -> name.matches(WANTED))
              .toList();
      if (!names.isEmpty()) {
        metrics.addAll(fetch(cluster, job.getJobId(), vertex.getJobVertexID(), names));
      }
    }
  }

  boolean isEmpty() {
    return metrics.isEmpty();
  }

  @Nullable Long sum(String name) {
    return named(name)
        .map(AggregatedMetric::getSum)
        .reduce(Double::sum)
        .map(Math::round)
        .orElse(null);
  }

  /** Returns a metric's highest value, ignoring the NaN that a histogram without samples gives. */
  @Nullable Long max(String name) {
    return named(name)
        .map(AggregatedMetric::getMax)
        .filter(Double::isFinite)
        .reduce(Math::max)
        .map(Math::round)
        .orElse(null);
  }

  @Nullable Long min(String name) {
    return named(name)
        .map(AggregatedMetric::getMin)
        .reduce(Math::min)
        .map(Math::round)
        .orElse(null);
  }

  private Stream<AggregatedMetric> named(String name) {
    return metrics.stream().filter(metric -> metric.getId().endsWith("." + name));
  }

  /**
   * Fetches the named metrics of a vertex. If no names are given, Flink lists the available ones.
   */
  private static Collection<AggregatedMetric> fetch(
      FlinkCluster cluster, JobID job, JobVertexID vertex, List<String> names) {
    AggregatedSubtaskMetricsHeaders request = AggregatedSubtaskMetricsHeaders.getInstance();
    AggregatedSubtaskMetricsParameters parameters = request.getUnresolvedMessageParameters();
    only(JobIDPathParameter.class, parameters.getPathParameters()).resolve(job);
    only(JobVertexIdPathParameter.class, parameters.getPathParameters()).resolve(vertex);
    if (!names.isEmpty()) {
      only(MetricsFilterParameter.class, parameters.getQueryParameters()).resolve(names);
    }
    return cluster.send(request, parameters).getMetrics();
  }

  private static <T> T only(Class<T> type, Collection<?> parameters) {
    return parameters.stream().filter(type::isInstance).map(type::cast).findFirst().orElseThrow();
  }
}
