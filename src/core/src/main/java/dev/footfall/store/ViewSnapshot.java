package dev.footfall.store;

import dev.footfall.feature.ViewSchema;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the meta table said of a view at one moment, so that reading its rows takes one call. */
public final class ViewSnapshot {
  private final ViewSchema schema;
  private final List<Claim> claims;
  private final Map<String, Readiness> readiness;
  private final Map<String, Long> currentAt = new HashMap<>();

  ViewSnapshot(StoredCatalog catalog, ViewSchema schema) {
    claims = catalog.claims().on(schema.name());
    this.schema = new Claims(claims).views().stream().findFirst().orElse(schema);
    readiness = catalog.readiness(schema.name());
    for (Claim claim : claims.stream().filter(Claim::hasFeatures).toList()) {
      long at = claim.isImport() ? Long.MAX_VALUE : currentAt(catalog.heartbeats(claim.pipeline()));
      claim.meanings().keySet().forEach(qualifier -> currentAt.put(qualifier, at));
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

  /** The pipeline that writes the feature. */
  public String owner(String qualifier) {
    return claims.stream()
        .filter(claim -> claim.owns(qualifier))
        .findFirst()
        .orElseThrow()
        .pipeline();
  }

  List<Claim> claims() {
    return claims;
  }

  /** Beats of a topic that the pipeline read before are left out. */
  private static long currentAt(List<Heartbeat> beats) {
    String topic =
        beats.stream()
            .max(Comparator.comparingLong(Heartbeat::currentAt))
            .map(Heartbeat::topic)
            .orElse("");
    return beats.stream()
        .filter(beat -> beat.topic().equals(topic))
        .mapToLong(Heartbeat::currentAt)
        .min()
        .orElse(0);
  }
}
