package dev.footfall.store.profile;

import dev.footfall.schema.ViewSchema;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.Heartbeat;
import dev.footfall.store.meta.OwnershipRegistry;
import dev.footfall.store.meta.Readiness;
import dev.footfall.store.meta.StoredCatalog;
import dev.footfall.store.profile.ProfileLookup.Found;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** What the meta table said of a view at one moment, so that reading its rows takes one call. */
public final class ViewSnapshot {
  private final ViewSchema schema;
  private final List<ColumnOwnership> claims;
  private final Map<String, Readiness> readiness;
  private final Map<String, Long> currentAt = new HashMap<>();

  /** By qualifier, the instant up to which its job has written every change. */
  private final Map<String, Long> writtenUpTo = new HashMap<>();

  public ViewSnapshot(StoredCatalog catalog, ViewSchema schema) {
    claims = catalog.claims().on(schema.name());
    this.schema = new OwnershipRegistry(claims).views().stream().findFirst().orElse(schema);
    readiness = catalog.readiness(schema.name());
    for (ColumnOwnership claim : claims.stream().filter(ColumnOwnership::hasFeatures).toList()) {
      List<Heartbeat> beats =
          claim.isImport() ? List.of() : ofLatestTopic(catalog.heartbeats(claim.pipeline()));
      long at =
          claim.isImport()
              ? Long.MAX_VALUE
              : beats.stream().mapToLong(Heartbeat::currentAt).min().orElse(0);
      long upTo = beats.stream().mapToLong(ViewSnapshot::writtenUpTo).min().orElse(0);
      for (String qualifier : claim.meanings().keySet()) {
        currentAt.put(qualifier, at);
        writtenUpTo.put(qualifier, upTo);
      }
    }
  }

  public ViewSchema schema() {
    return schema;
  }

  public Map<String, Readiness> readiness() {
    return readiness;
  }

  /**
   * The wall time up to which the feature's pipeline has read its topic; 0 if it has never said.
   */
  public long currentAt(String qualifier) {
    return currentAt.getOrDefault(qualifier, 0L);
  }

  /**
   * Whether the value at a place among the row's features has all its events. A row is not written
   * while nothing in it changes, so its value, or its absence, also holds at the job's later
   * instant.
   */
  public boolean isComplete(String qualifier, Found row, int place) {
    Readiness ready = readiness.get(qualifier);
    return ready == null
        || ready.isCompleteAt(
            Math.max(row.instants()[place], writtenUpTo.getOrDefault(qualifier, 0L)));
  }

  /** By qualifier, those of a row's features that are not complete. */
  public Map<String, Readiness> incomplete(ViewSchema features, Found row) {
    Map<String, Readiness> incomplete = new TreeMap<>();
    for (int place = 0; place < features.features().size(); place++) {
      String qualifier = features.features().get(place).name();
      if (!isComplete(qualifier, row, place)) {
        incomplete.put(qualifier, Objects.requireNonNull(readiness.get(qualifier)));
      }
    }
    return incomplete;
  }

  /** The pipeline that writes the feature. */
  public String owner(String qualifier) {
    return claims.stream()
        .filter(claim -> claim.owns(qualifier))
        .findFirst()
        .orElseThrow()
        .pipeline();
  }

  /** Returns the decoder for some or all of the view's features. */
  public ProfileRows rows(ViewSchema features) {
    return new ProfileRows(features, claims, readiness, false);
  }

  /** Beats of a topic that the pipeline read before are left out. */
  private static List<Heartbeat> ofLatestTopic(List<Heartbeat> beats) {
    String topic =
        beats.stream()
            .max(Comparator.comparingLong(Heartbeat::currentAt))
            .map(Heartbeat::topic)
            .orElse("");
    return beats.stream().filter(beat -> beat.topic().equals(topic)).toList();
  }

  /** The wall time up to which the job has read, less what its clock is behind the wall. */
  private static long writtenUpTo(Heartbeat beat) {
    long behind = Math.max(0, beat.clockAt() - Math.max(0, beat.clock()));
    return beat.currentAt() - behind;
  }
}
