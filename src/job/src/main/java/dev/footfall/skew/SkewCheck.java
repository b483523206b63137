package dev.footfall.skew;

import dev.footfall.FootfallException;
import dev.footfall.erasure.ErasureTraces;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.RequestView;
import dev.footfall.serving.log.LogSample;
import dev.footfall.serving.log.RequestLogTopic;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.meta.StoredPipeline;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks one pipeline's logged requests. The job and the servers may keep running meanwhile. */
public final class SkewCheck {
  /**
   * What to check.
   *
   * @param view null for all request views
   * @param to the time before which the requests were made
   * @param requests the most requests to check
   * @param scanned the most events to scan for a view whose key has no user
   */
  public record Scope(@Nullable String view, long from, long to, int requests, long scanned) {}

  private final Store store;
  private final StoredPipeline pipeline;
  private final Definitions definitions;
  private final ClassLoader userCode = Thread.currentThread().getContextClassLoader();

  public SkewCheck(Store store, String pipeline) {
    this.store = store;
    this.pipeline = store.catalog().requirePipeline(pipeline);
    definitions =
        DefinitionCompiler.compile(this.pipeline.manifest(), store.catalog().models()::read);
  }

  public ZoneId zone() {
    return definitions.zone();
  }

  public SkewReport run(Scope scope) {
    requireView(scope.view());
    long currentAt = store.catalog().currentAt(pipeline.name());
    long lag = System.currentTimeMillis() - currentAt;
    // The history holds everything that the job had read by this time.
    long storedUntil = currentAt - Read.CLOCK_MARGIN;
    SkewReport report = new SkewReport();
    RequestBatch batch =
        new RequestBatch(
            definitions,
            new HistoryCheck(store, pipeline, definitions, scope.scanned(), userCode)::judge,
            () -> new ErasedData(definitions, store.erasures().read(), ErasureTraces.read(store)),
            report,
            userCode);
    LogSample.Counts counts =
        LogSample.read(
            new RequestLogTopic(store.settings()).between(scope.from(), scope.to()),
            new LogSample.Selection(
                store.names().namespace(),
                pipeline.name(),
                scope.view(),
                scope.from(),
                scope.to(),
                storedUntil,
                scope.requests()),
            batch::add);
    batch.finish();
    report.logged = counts.matching() + counts.recent();
    report.damaged += counts.damaged();
    report.foreign = counts.foreign();
    report.skip(Doubt.TOO_RECENT, counts.recent());
    report.jobBehind =
        counts.recent() > 0 && lag > store.settings().get(StoreSettings.STALE_AFTER).toMillis();
    return report;
  }

  private void requireView(@Nullable String view) {
    List<String> names = definitions.requestViews().stream().map(RequestView::name).toList();
    if (names.isEmpty()) {
      throw new FootfallException(
          "Pipeline '%s' has no request view, so there is nothing to check."
              .formatted(pipeline.name()));
    } else if (view != null && !names.contains(view)) {
      throw new FootfallException(
          "Pipeline '%s' has no request view '%s'. It has: %s"
              .formatted(pipeline.name(), view, String.join(", ", names)));
    }
  }
}
