package dev.footfall.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.client.FootfallClient;
import dev.footfall.client.InputStatus;
import dev.footfall.client.Status;
import dev.footfall.serving.InputStatuses;
import dev.footfall.serving.log.RequestLog;
import dev.footfall.serving.log.RequestLog.Outcome;
import dev.footfall.store.mirror.MirrorCounts;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.CounterWithCallback;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Records the number and duration of requests by route and status, for Prometheus to scrape. */
final class RequestMetrics {
  private final PrometheusRegistry registry = new PrometheusRegistry();
  private final Histogram seconds =
      Histogram.builder()
          .name("footfall_http_request_duration_seconds")
          .help("The time taken to answer a request.")
          .labelNames("route", "status")
          .classicOnly()
          .withoutExemplars()
          .classicUpperBounds(0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.5, 2, 10)
          .register(registry);

  private final Counter rows =
      Counter.builder()
          .name("footfall_http_request_view_rows_total")
          .help("The rows that request views have answered.")
          .withoutExemplars()
          .register(registry);
  private final Counter unreliable =
      Counter.builder()
          .name("footfall_http_request_view_unreliable_total")
          .help("The answers of request views that read a stored value with this status.")
          .labelNames("status")
          .withoutExemplars()
          .register(registry);

  RequestMetrics() {
    // A series that starts at 1 shows no increase.
    Stream.of(Status.values())
        .filter(InputStatuses::isReported)
        .forEach(status -> unreliable.initLabelValues(status.name().toLowerCase(Locale.ROOT)));
  }

  /**
   * Also reports whether the server has to do without the present content of these files, or of the
   * stored definitions.
   */
  void watch(List<WatchedFiles> files, BooleanSupplier definitionsFailing) {
    GaugeWithCallback.builder()
        .name("footfall_http_reload_failing")
        .help("1 while a file cannot be loaded, so that its earlier content is still in use.")
        .labelNames("file")
        .callback(
            gauge -> {
              files.forEach(each -> gauge.call(each.isFailing() ? 1 : 0, each.subject()));
              gauge.call(definitionsFailing.getAsBoolean() ? 1 : 0, "definitions");
            })
        .register(registry);
  }

  /** Also reports what has become of the requests that were sampled for the log. */
  void watch(RequestLog log) {
    CounterWithCallback.builder()
        .name("footfall_request_log_logged_total")
        .help("The requests that Kafka has taken into the request log.")
        .callback(counter -> counter.call((double) log.count(Outcome.LOGGED)))
        .register(registry);
    CounterWithCallback.builder()
        .name("footfall_request_log_dropped_total")
        .help("The sampled requests that were answered, but not logged.")
        .labelNames("reason")
        .callback(
            counter ->
                EnumSet.complementOf(EnumSet.of(Outcome.LOGGED))
                    .forEach(
                        reason ->
                            counter.call(
                                (double) log.count(reason),
                                reason.name().toLowerCase(Locale.ROOT))))
        .register(registry);
  }

  /** Also reports where the rows of the profile routes and of request views have come from. */
  void watch(FootfallClient client, MirrorCounts requestViews) {
    CounterWithCallback.builder()
        .name("footfall_http_mirror_rows_total")
        .help("The rows that were read from the Redis mirror.")
        .callback(
            counter ->
                counter.call((double) (client.mirrorReads().served() + requestViews.served())))
        .register(registry);
    CounterWithCallback.builder()
        .name("footfall_http_mirror_fallback_rows_total")
        .help("The rows that were read from HBase because the Redis mirror could not give them.")
        .labelNames("reason")
        .callback(
            counter -> {
              Map<String, Long> rowCounts = new HashMap<>(client.mirrorReads().fallbacks());
              requestViews
                  .fallbacks()
                  .forEach((reason, count) -> rowCounts.merge(reason, count, Long::sum));
              rowCounts.forEach((reason, count) -> counter.call(count.doubleValue(), reason));
            })
        .register(registry);
  }

  void record(String route, int status, long nanos) {
    seconds.labelValues(route, Integer.toString(status)).observe(nanos / 1e9);
  }

  /** Records an answer of a request view. No label names the view, since any token may scrape. */
  void answered(int rowCount, List<InputStatus> inputs) {
    rows.inc(rowCount);
    inputs.stream()
        .map(InputStatus::status)
        .distinct()
        .forEach(status -> unreliable.labelValues(status.name().toLowerCase(Locale.ROOT)).inc());
  }

  /** Gives the metrics that are the same for every caller, and these that are not. */
  Reply scrape(List<GaugeSnapshot> granted) throws IOException {
    MetricSnapshots.Builder all = MetricSnapshots.builder();
    registry.scrape().forEach(all::metricSnapshot);
    granted.forEach(all::metricSnapshot);
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    PrometheusTextFormatWriter.create().write(text, all.build());
    return new Reply.Buffered(PrometheusTextFormatWriter.CONTENT_TYPE, text.toString(UTF_8));
  }
}
