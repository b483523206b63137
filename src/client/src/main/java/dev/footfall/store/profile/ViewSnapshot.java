package dev.footfall.store.profile;

import dev.footfall.schema.Column;
import dev.footfall.schema.Manifest.ViewManifest;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.Heartbeat;
import dev.footfall.store.meta.MirroredView;
import dev.footfall.store.meta.OwnershipRegistry;
import dev.footfall.store.meta.Readiness;
import dev.footfall.store.meta.StoredCatalog;
import dev.footfall.store.profile.ProfileLookup.Found;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A view's metadata as it was read from the meta table at one moment: its schema, its owners, and
 * their progress. With a snapshot, reading a row takes only one call to HBase.
 */
public final class ViewSnapshot {
  private final Deadline expiry = Deadline.in(ColumnOwnership.MAX_AGE);
  private final ViewSchema schema;
  private final List<ColumnOwnership> owners;
  private final Map<String, Readiness> readiness;
  private final Optional<MirroredView> mirror;
  private final Map<String, Long> currentAt = new HashMap<>();

  /** By qualifier, the as-of time up to which the feature's job has written every change. */
  private final Map<String, Long> writtenUpTo = new HashMap<>();

  public ViewSnapshot(StoredCatalog catalog, ViewSchema schema) {
    owners = catalog.ownership().on(schema.name());
    this.schema = new OwnershipRegistry(owners).views().stream().findFirst().orElse(schema);
    readiness = catalog.readiness(schema.name());
    mirror = catalog.mirrors().of(schema.name());
    for (ColumnOwnership owner : owners.stream().filter(ColumnOwnership::hasFeatures).toList()) {
      List<Heartbeat> heartbeats =
          owner.isImport() ? List.of() : catalog.latestHeartbeats(owner.pipeline());
      long at =
          owner.isImport()
              ? Long.MAX_VALUE
              : heartbeats.stream().mapToLong(Heartbeat::currentAt).min().orElse(0);
      long upTo = heartbeats.stream().mapToLong(ViewSnapshot::writtenUpTo).min().orElse(0);
      for (String qualifier : owner.meanings().keySet()) {
        currentAt.put(qualifier, at);
        writtenUpTo.put(qualifier, upTo);
      }
    }
  }

  public ViewSchema schema() {
    return schema;
  }

  public List<ColumnOwnership> owners() {
    return owners;
  }

  /** The view's mirror, if it has ever had one. */
  public Optional<MirroredView> mirror() {
    return mirror;
  }

  /** When the snapshot gets too old for a reader to rely on. */
  public Deadline expiry() {
    return expiry;
  }

  public Map<String, Readiness> readiness() {
    return readiness;
  }

  /**
   * Returns the wall-clock time up to which the feature's pipeline has read its topic, or 0 if the
   * pipeline has not reported it.
   */
  public long currentAt(String qualifier) {
    return currentAt.getOrDefault(qualifier, 0L);
  }

  /**
   * Whether the value at this index of the row includes all the events of its window. The job does
   * not rewrite a row in which nothing changes, so a stored value, or a missing row, is also valid
   * at the job's later as-of time.
   */
  public boolean isComplete(String qualifier, Found row, int index) {
    Readiness ready = readiness.get(qualifier);
    return ready == null
        || ready.isCompleteAt(
            Math.max(row.asOfTimes()[index], writtenUpTo.getOrDefault(qualifier, 0L)));
  }

  /** Returns the readiness of the row's incomplete features, by qualifier. */
  public Map<String, Readiness> incomplete(ViewSchema features, Found row) {
    if (readiness.isEmpty()) {
      return Map.of();
    }
    Map<String, Readiness> incomplete = new TreeMap<>();
    for (int index = 0; index < features.features().size(); index++) {
      String qualifier = features.features().get(index).name();
      if (!isComplete(qualifier, row, index)) {
        incomplete.put(qualifier, Objects.requireNonNull(readiness.get(qualifier)));
      }
    }
    return incomplete;
  }

  /** The pipeline that writes the feature. */
  public String owner(String qualifier) {
    return owners.stream()
        .filter(owner -> owner.owns(qualifier))
        .findFirst()
        .orElseThrow()
        .pipeline();
  }

  /**
   * Whether the view's cells hold this feature as the manifest defines it. They stop doing so when
   * an upgrade drops or changes it.
   */
  public boolean holds(ViewManifest defined, Column feature) {
    for (ColumnOwnership owner : owners) {
      ColumnOwnership.Meaning meaning = owner.meanings().get(feature.name());
      if (meaning != null) {
        return owner.key().equals(defined.key())
            && owner.view().features().contains(feature)
            && defined.features().stream()
                .filter(each -> each.qualifier().equals(feature.name()))
                .anyMatch(each -> each.fingerprint().equals(meaning.fingerprint()));
      }
    }
    return false;
  }

  /** Returns a text that changes whenever the feature's definition does. */
  public String fingerprint(String qualifier) {
    return owners.stream()
        .flatMap(owner -> Stream.ofNullable(owner.meanings().get(qualifier)))
        .findFirst()
        .orElseThrow()
        .fingerprint();
  }

  /** Returns the index of {@code user_id} in the key, or -1. */
  public int userColumn() {
    return owners.stream().mapToInt(ColumnOwnership::userColumn).max().orElse(-1);
  }

  /** Returns the decoder for some or all of the view's features. */
  public ProfileRows rows(ViewSchema features) {
    return new ProfileRows(features, owners, readiness, false);
  }

  /** Returns the wall-clock time up to which the job has read, minus the lag of the job's clock. */
  private static long writtenUpTo(Heartbeat heartbeat) {
    long behind = Math.max(0, heartbeat.clockAt() - Math.max(0, heartbeat.clock()));
    return heartbeat.currentAt() - behind;
  }
}
