package dev.footfall.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.function.BooleanSupplier;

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

  void record(String route, int status, long nanos) {
    seconds.labelValues(route, Integer.toString(status)).observe(nanos / 1e9);
  }

  Reply scrape() throws IOException {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    PrometheusTextFormatWriter.create().write(text, registry.scrape());
    return new Reply.Buffered(PrometheusTextFormatWriter.CONTENT_TYPE, text.toString(UTF_8));
  }
}
