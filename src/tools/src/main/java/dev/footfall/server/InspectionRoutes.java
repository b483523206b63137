package dev.footfall.server;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.history.Explainer;
import dev.footfall.history.Explanation;
import dev.footfall.serving.CompiledPipelines;
import dev.footfall.store.RefreshingValue;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.meta.StoredPipeline;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;

/**
 * The routes for inspecting Footfall, which the web page uses. They list the defined features,
 * explain a value, count active users, give statistics, and report the health of HBase and the
 * pipelines.
 */
final class InspectionRoutes implements AutoCloseable {
  private static final int DEFAULT_LISTED = 20;
  private static final int MOST_LISTED = 1_000;

  private final Store store;
  private final ExecutorService loaders =
      Executors.newCachedThreadPool(BasicThreadFactory.builder().daemon(true).build());
  private final RefreshingValue<Boolean> installed;
  private final CompiledPipelines compiled;
  private final ActivityCounts activity;
  private final PipelineMonitor pipelines;
  private final StatsMonitor stats;

  InspectionRoutes(Settings settings, CompiledPipelines compiled) {
    store = Store.open(settings);
    installed =
        new RefreshingValue<>(store.catalog()::installed, Duration.ZERO, Duration.ZERO, loaders);
    this.compiled = compiled;
    activity = new ActivityCounts(store, loaders);
    pipelines = new PipelineMonitor(store, loaders);
    stats = new StatsMonitor(store);
  }

  /** Throws if HBase does not answer within the read timeout. */
  Reply health() {
    store.await(installed.get(), Deadline.in(store.settings().get(StoreSettings.READ_TIMEOUT)));
    return Reply.json("{\"status\":\"up\"}");
  }

  Reply features(Call call) {
    boolean brief = call.flag("brief");
    health();
    return Reply.json(new CatalogueJson(store, compiled, brief).views(call.grant()));
  }

  Reply explain(Call call) {
    int listed = call.number("limit").orElse(DEFAULT_LISTED);
    if (listed > MOST_LISTED) {
      throw new FootfallException("The limit must be from 1 to " + MOST_LISTED + ".");
    }
    health();
    String view =
        call.view().map(store.catalog()::view).orElseGet(store.catalog()::defaultView).name();
    // No request may start a scan of all events, which would slow the reads that services make.
    Explanation explanation =
        Explainer.of(
                store,
                view,
                call.required("feature"),
                pipeline -> definitions(pipeline, call.grant()))
            .explain(call.user(), call.all("key"), listed, false);
    return Reply.json(new ExplanationJson(explanation, listed, call.flag("undeclared")).line());
  }

  Reply activity() {
    health();
    return Reply.json(activity.json());
  }

  Reply pipelines(Call call) {
    return Reply.json(pipelines.json(call.grant()));
  }

  Reply stats(Call call) {
    Optional<String> view = call.text("view").isPresent() ? call.view() : Optional.empty();
    if (view.isPresent()) {
      health();
      var unused = store.catalog().view(view.get());
    }
    return Reply.json(stats.json(call.grant(), view));
  }

  List<GaugeSnapshot> gauges(Call call) {
    return stats.gauges(call.grant());
  }

  /** A compiler's error may quote any of the pipeline's views. */
  private Definitions definitions(StoredPipeline pipeline, Grant grant) {
    try {
      return compiled.of(pipeline);
    } catch (FootfallException failure) {
      throw grant.isUnlimited()
          ? failure
          : new FootfallException(
              "A pipeline does not compile here. A token with no limits is told why.", failure);
    }
  }

  @Override
  public void close() {
    stats.close();
    loaders.shutdownNow();
    try (store) {
      pipelines.close();
    }
  }
}
