package dev.footfall.server;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.Feature;
import dev.footfall.history.Explainer;
import dev.footfall.history.Explanation;
import dev.footfall.schema.Column;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.ViewSchema;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.sql.ModelSource;
import dev.footfall.store.RefreshingValue;
import dev.footfall.store.Store;
import dev.footfall.store.event.IndexPages;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.meta.StoredPipeline;
import dev.footfall.store.profile.ViewSnapshot;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;

/**
 * The routes for inspecting Footfall, which the web page uses. They list the defined features,
 * explain a value, count active users, and report the health of HBase and the pipelines.
 */
final class InspectionRoutes implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final int EVENTS_LISTED = 20;
  private static final int TYPES_CHARTED = 8;
  private static final int DAYS_CHARTED = 14;
  private static final Duration PAST_DAYS_TTL = Duration.ofMinutes(15);

  private final Store store;
  private final ClassLoader userCode = Thread.currentThread().getContextClassLoader();
  private final ExecutorService loaders =
      Executors.newCachedThreadPool(BasicThreadFactory.builder().daemon(true).build());
  private final Map<String, Map.Entry<Manifest, Definitions>> compiled = new HashMap<>();
  private final Map<Manifest, FootfallException> compileFailures = new HashMap<>();

  /**
   * Caches the user counts of past days. The key is an event type and a date, and the value is the
   * entry's expiry time and the count.
   */
  private final Map<List<Object>, Map.Entry<Instant, IndexPages.Count>> pastDays =
      new ConcurrentHashMap<>();

  private final RefreshingValue<Boolean> installed;
  private final RefreshingValue<JsonNode> activity;
  private final RefreshingValue<JsonNode> pipelines;

  InspectionRoutes(Settings settings) {
    store = Store.open(settings);
    installed =
        new RefreshingValue<>(store.catalog()::installed, Duration.ZERO, Duration.ZERO, loaders);
    activity =
        new RefreshingValue<>(
            this::countUsers, Duration.ofSeconds(30), Duration.ofMinutes(5), loaders);
    pipelines =
        new RefreshingValue<>(
            () -> PipelineJson.all(store), Duration.ofSeconds(2), TIMEOUT, loaders);
  }

  /** Throws if HBase does not answer within the read timeout. */
  Reply health() {
    store.await(installed.get(), Deadline.in(store.settings().get(StoreSettings.READ_TIMEOUT)));
    return Reply.json("{\"status\":\"up\"}");
  }

  /**
   * Lists the views and their features. A feature's SQL comes from compiling its pipeline's
   * definitions, which takes seconds the first time, so the parameter {@code brief} leaves the SQL
   * out.
   */
  Reply features(Call call) {
    boolean brief = call.flag("brief");
    health();
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    ArrayNode views = json.putArray("views");
    for (ViewSchema schema : store.catalog().views()) {
      ObjectNode view = views.addObject().put("name", schema.name());
      schema.keys().stream().map(Column::name).forEach(view.putArray("key")::add);
      ViewSnapshot snapshot = store.snapshot(schema);
      ArrayNode features = view.putArray("features");
      for (Column feature : snapshot.schema().features()) {
        String owner = snapshot.owner(feature.name());
        features
            .addObject()
            .put("qualifier", feature.name())
            .put("type", feature.type().toString())
            .put("pipeline", owner)
            .put("sql", brief ? null : sql(owner, schema.name(), feature.name()).orElse(null));
      }
    }
    return Reply.json(json);
  }

  Reply explain(Call call) {
    health();
    String view =
        call.text("view").map(store.catalog()::view).orElseGet(store.catalog()::defaultView).name();
    Explanation explanation =
        Explainer.of(store, view, call.required("feature"), this::compile)
            .explain(call.user(), call.all("key"), EVENTS_LISTED);
    return Reply.json(ExplanationJson.line(explanation, call.flag("undeclared")));
  }

  Reply activity() {
    health();
    return Reply.json(store.await(activity.get(), Deadline.in(TIMEOUT)));
  }

  Reply pipelines() {
    health();
    return Reply.json(store.await(pipelines.get(), Deadline.in(TIMEOUT)));
  }

  @Override
  public void close() {
    loaders.shutdownNow();
    store.close();
  }

  /**
   * Returns a feature's SQL. The result is empty for an imported column, and if the pipeline uses
   * functions that are not on this process's class path.
   */
  private Optional<String> sql(String pipeline, String view, String qualifier) {
    Optional<StoredPipeline> stored = store.catalog().pipeline(pipeline);
    try {
      return stored.stream()
          .flatMap(it -> compile(it).view(view).features().stream())
          .filter(feature -> feature.qualifier().equals(qualifier))
          .map(Feature::sql)
          .findFirst();
    } catch (FootfallException notHere) {
      return Optional.empty();
    }
  }

  private synchronized Definitions compile(StoredPipeline pipeline) {
    Manifest manifest = pipeline.manifest();
    FootfallException earlierFailure = compileFailures.get(manifest);
    if (earlierFailure != null) {
      throw earlierFailure;
    }
    Map.Entry<Manifest, Definitions> known = compiled.get(pipeline.name());
    try {
      if (known == null || !known.getKey().equals(manifest)) {
        known =
            Map.entry(
                manifest,
                DefinitionCompiler.compile(
                    pipeline.definitions(),
                    "pipeline " + pipeline.name(),
                    userCode,
                    ModelSource.stored(manifest.models(), store.catalog().models()::read)));
        compiled.put(pipeline.name(), known);
      }
      return known.getValue();
    } catch (FootfallException failure) {
      compileFailures.put(manifest, failure);
      throw failure;
    }
  }

  private JsonNode countUsers() {
    Deadline deadline = Deadline.in(TIMEOUT);
    IndexPages index = store.indexPages();
    Map<String, LocalDate> types = index.types(TYPES_CHARTED + 1, deadline);
    List<LocalDate> dates =
        types.values().stream().max(Comparator.naturalOrder()).stream()
            .flatMap(last -> last.minusDays(DAYS_CHARTED - 1).datesUntil(last.plusDays(1)))
            .toList();
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    dates.stream().map(LocalDate::toString).forEach(json.putArray("dates")::add);
    ArrayNode series = json.put("more_types", types.size() > TYPES_CHARTED).putArray("types");
    pastDays.values().removeIf(day -> day.getKey().isBefore(Instant.now()));
    for (String type : types.keySet().stream().limit(TYPES_CHARTED).toList()) {
      List<IndexPages.Count> counts =
          dates.stream()
              .map(
                  date ->
                      date.equals(dates.get(dates.size() - 1))
                          ? index.count(type, date, deadline)
                          : pastDays
                              .computeIfAbsent(
                                  List.of(type, date),
                                  unused ->
                                      Map.entry(
                                          Instant.now().plus(PAST_DAYS_TTL),
                                          index.count(type, date, deadline)))
                              .getValue())
              .toList();
      ArrayNode users =
          series
              .addObject()
              .put("type", type)
              .put("exact", counts.stream().allMatch(IndexPages.Count::exact))
              .putArray("users");
      counts.forEach(count -> users.add(count.users()));
    }
    return json;
  }
}
