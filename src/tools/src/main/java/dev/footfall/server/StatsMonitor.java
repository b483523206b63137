package dev.footfall.server;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.schema.ViewSchema;
import dev.footfall.stats.StatsSettings;
import dev.footfall.stats.Summary;
import dev.footfall.stats.ViewReport;
import dev.footfall.stats.ViewStats;
import dev.footfall.store.Store;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Samples every view on one background thread, and saves the summaries. {@code /v1/stats} and
 * {@code /metrics} give the latest reports, so no request starts a scan or waits for one.
 */
final class StatsMonitor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StatsMonitor.class);
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(5);

  private final Store store;
  private final Duration interval;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(
          BasicThreadFactory.builder().namingPattern("footfall-stats").daemon(true).build());
  private final Map<String, ViewReport> reports = new ConcurrentSkipListMap<>();

  StatsMonitor(Store store) {
    this.store = store;
    interval = store.settings().get(StatsSettings.INTERVAL);
    if (!interval.isZero()) {
      sampleAfter(ObjectUtils.min(FIRST_PAUSE, interval));
    }
  }

  /** Gauges are only numbers, so a grant may have those of a view whose rows it may not read. */
  List<GaugeSnapshot> gauges(Grant grant) {
    return StatsMetrics.of(
        reports.values().stream()
            .filter(report -> grant.statistics() || grant.includes(report.view()))
            .toList());
  }

  /** Gives the reports of the grant's views, or of the one that is named. */
  JsonNode json(Grant grant, Optional<String> view) {
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("now", Instant.now().toString())
            .put("interval_ms", interval.toMillis());
    ArrayNode views = json.putArray("views");
    reports.values().stream()
        .filter(report -> grant.includes(report.view()))
        .filter(report -> view.map(report.view()::equals).orElse(true))
        .forEach(report -> views.add(report.json()));
    return json;
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }

  /**
   * While a view is small, as a new one is, or cannot be read, the pauses double up to the
   * interval. The page then has something to show soon after the first rows are written.
   */
  private void sampleAfter(Duration pause) {
    var unused =
        thread.schedule(
            () ->
                sampleAfter(sampleAll() ? interval : ObjectUtils.min(interval, pause.plus(pause))),
            pause.toMillis(),
            TimeUnit.MILLISECONDS);
  }

  /** Returns whether there are views, and each gave a full sample. */
  private boolean sampleAll() {
    try {
      List<ViewSchema> views = store.catalog().installed() ? store.catalog().views() : List.of();
      reports.keySet().retainAll(views.stream().map(ViewSchema::name).toList());
      boolean full = !views.isEmpty();
      for (ViewSchema view : views) {
        full &= !thread.isShutdown() && sample(view);
      }
      return full;
    } catch (RuntimeException failure) {
      LOG.warn("Cannot list the views to sample", failure);
      return false;
    }
  }

  /** After a failure the earlier report stays, and its time shows that it is old. */
  private boolean sample(ViewSchema view) {
    try {
      ViewStats stats = new ViewStats(store, view, Instant.now());
      ViewStats.Outcome outcome = stats.sample(stats.usualBaseline().orElse(null));
      ViewReport report = outcome.report();
      Summary summary = outcome.summary();
      reports.put(
          view.name(),
          summary == null || save(stats, summary)
              ? report
              : report.withNote(
                  "This server could not save the summary for later days. If it may only read"
                      + " HBase, run `footfall stats --save` as a user who may write."));
      return report.rows() == store.settings().get(StatsSettings.ROWS);
    } catch (RuntimeException failure) {
      LOG.warn("Cannot sample {}", view.name(), failure);
      return false;
    }
  }

  private static boolean save(ViewStats stats, Summary summary) {
    try {
      stats.save(summary);
      return true;
    } catch (RuntimeException failure) {
      LOG.warn("Cannot save a summary", failure);
      return false;
    }
  }
}
