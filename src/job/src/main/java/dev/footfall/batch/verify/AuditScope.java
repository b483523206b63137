package dev.footfall.batch.verify;

import dev.footfall.config.Settings;
import dev.footfall.event.Limits;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.Feature;
import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
import dev.footfall.history.TableHistory;
import dev.footfall.schema.Profile;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.meta.Heartbeat;
import dev.footfall.store.meta.Readiness;
import dev.footfall.store.meta.StoredJob;
import dev.footfall.store.meta.StoredPipeline;
import dev.footfall.store.meta.StoredStream;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What an audit of one pipeline needs to know before it starts, including which features cannot be
 * checked.
 *
 * @param histories the stored events that the pipeline counts
 * @param unchecked the features that are not checked, by view and qualifier, each with the reason
 * @param clock an estimate of the job's clock, which is the latest that the job has recorded or
 *     that a sample of rows has; 0 if there is none
 * @param streaming whether the pipeline has a streaming job, which counts every event, as opposed
 *     to a bounded run, which ignores events from its final as-of time on
 * @param readUntil the time that a stopped streaming job had reached, or {@link Long#MAX_VALUE} if
 *     the job has not been stopped
 * @param expiredBefore the time before which events may have expired from the event table
 * @param zones the time zones in which any pipeline of the namespace has written the index
 */
public record AuditScope(
    Definitions definitions,
    Settings settings,
    List<TableHistory> histories,
    Map<String, Map<String, String>> unchecked,
    long clock,
    boolean streaming,
    long readUntil,
    long expiredBefore,
    Set<ZoneId> zones)
    implements Serializable {
  private static final int ROWS_FOR_CLOCK = 1_000;

  public static AuditScope of(Store store, String pipeline) {
    StoredPipeline stored = store.catalog().requirePipeline(pipeline);
    Definitions definitions =
        DefinitionCompiler.compile(stored.manifest(), store.catalog().models()::read);
    boolean streaming = store.catalog().job(pipeline).isPresent();
    long clock = clock(store, definitions, streaming);
    List<TableHistory> histories = TableHistory.of(store.catalog(), stored, definitions.tables());
    long expiredBefore =
        histories.stream()
            .filter(source -> !source.table().keyed())
            .mapToLong(source -> source.expiry(store.eventTtl()).expired())
            .max()
            .orElse(Long.MIN_VALUE);
    Map<String, Map<String, String>> unvouched = new TreeMap<>();
    for (View view : definitions.views()) {
      unvouched.put(view.name(), unchecked(store, pipeline, view, clock, expiredBefore));
    }
    Set<ZoneId> zones = new HashSet<>(Set.of(definitions.zone()));
    store.catalog().pipelines().forEach(each -> zones.add(ZoneId.of(each.manifest().zone())));
    Stream.concat(
            store.catalog().histories().streams().stream(),
            histories.stream().flatMap(source -> source.history().streams().stream()))
        .map(StoredStream::parsingRules)
        .filter(Objects::nonNull)
        .forEach(rules -> zones.add(ZoneId.of(rules.zone())));
    return new AuditScope(
        definitions,
        store.settings(),
        histories,
        unvouched,
        clock,
        streaming,
        readUntil(store, pipeline),
        expiredBefore,
        zones);
  }

  /**
   * Returns whether the view's key starts with the user, so that a user's rows can be checked from
   * that user's events alone.
   */
  public boolean isByUser(View view) {
    return definitions.userColumn(view) == 0;
  }

  /**
   * Returns the time from which events are not expected in the views. A bounded run ignores events
   * from its final as-of time on, which is the clock.
   */
  long eventsCountBefore() {
    return streaming || clock == 0 ? Long.MAX_VALUE : clock;
  }

  boolean canCheck(View view, Feature feature, long asOf) {
    return !unchecked.getOrDefault(view.name(), Map.of()).containsKey(feature.qualifier())
        && !reachesBefore(expiredBefore, view, feature, asOf);
  }

  private static long readUntil(Store store, String pipeline) {
    boolean stopped = store.catalog().job(pipeline).map(StoredJob::stoppedAt).isPresent();
    return stopped
        ? store.catalog().heartbeats(pipeline).stream()
            .mapToLong(Heartbeat::clock)
            .min()
            .orElse(Long.MAX_VALUE)
        : Long.MAX_VALUE;
  }

  private static long clock(Store store, Definitions definitions, boolean streaming) {
    long latest = streaming ? System.currentTimeMillis() + Limits.FUTURE_MILLIS : Long.MAX_VALUE;
    // A row that the job has deleted has no as-of time.
    long clock =
        Math.max(
            0,
            streaming
                ? store.catalog().latestHeartbeats(definitions.pipeline()).stream()
                    .mapToLong(Heartbeat::clock)
                    .min()
                    .orElse(0)
                : store.catalog().finalClock(definitions.pipeline()).orElse(0L));
    for (View view : definitions.views()) {
      try (Stream<Profile> rows = store.tolerantProfiles(view.schema()).scan(KeyRange.ALL)) {
        clock =
            rows.limit(ROWS_FOR_CLOCK)
                .mapToLong(Profile::asOf)
                .filter(asOf -> asOf <= latest)
                .reduce(clock, Math::max);
      }
    }
    return clock;
  }

  private static Map<String, String> unchecked(
      Store store, String pipeline, View view, long clock, long expiredBefore) {

    Map<String, Readiness> readiness = store.catalog().readiness(pipeline, view.name());
    Map<String, String> reasons = new TreeMap<>();
    for (Feature feature : view.features()) {
      Readiness ready = readiness.get(feature.qualifier());
      if (ready != null && ready.filling()) {
        reasons.put(feature.qualifier(), "it is still filling");
      } else if (measures(view, feature)
          .anyMatch(measure -> measure.call().function().approximate())) {
        reasons.put(feature.qualifier(), "it is approximate");
      } else if (reachesBefore(expiredBefore, view, feature, clock)) {
        reasons.put(feature.qualifier(), "its window reaches back past the events' TTL");
      }
    }
    return reasons;
  }

  /** Only events count, because the current rows of a keyed table never expire. */
  private static boolean reachesBefore(long instant, View view, Feature feature, long asOf) {
    return feature.measures().stream()
        .filter(
            measure ->
                view.branches().stream()
                    .anyMatch(branch -> !branch.keyed() && branch.terms().containsKey(measure)))
        .anyMatch(measure -> view.measures().get(measure).window().start(asOf) < instant);
  }

  private static Stream<Measure> measures(View view, Feature feature) {
    return feature.measures().stream().map(view.measures()::get);
  }
}
