package dev.footfall.store.meta;

import java.util.Set;
import java.util.TreeSet;

/**
 * Records that a view is mirrored in Redis. It is stored as JSON.
 *
 * @param id a random name that is part of each Redis key, so that deployments can share a Redis
 * @param shards over how many hash slots the rows are spread, or 0 until a job has reached Redis
 * @param address where Redis is, without secrets
 * @param pipelines the owners whose jobs write the mirror. With none, the record only remains so
 *     that the keys can be removed.
 * @param epoch rises to invalidate all that Redis holds, without reaching it
 * @param importEpoch rises to invalidate only the imported columns
 * @param changingImports the ids of the imports that may be changing the imported columns
 */
public record MirroredView(
    String view,
    String id,
    int shards,
    String address,
    Set<String> pipelines,
    long epoch,
    long importEpoch,
    Set<String> changingImports) {

  /** Whether a reader may look for this owner's columns in Redis. */
  public boolean serves(String owner) {
    return shards > 0
        && (owner.equals(ColumnOwnership.IMPORT)
            ? !pipelines.isEmpty() && changingImports.isEmpty()
            : pipelines.contains(owner));
  }

  /** Returns the epoch that this owner's gate must have. It never falls. */
  public long epochOf(String owner) {
    return owner.equals(ColumnOwnership.IMPORT) ? epoch + importEpoch : epoch;
  }

  public MirroredView invalidated() {
    return new MirroredView(
        view, id, shards, address, pipelines, epoch + 1, importEpoch, changingImports);
  }

  public MirroredView importBegun(String importId) {
    return withImports(changed(changingImports, importId, true));
  }

  /** Returns a copy in which this is the only import that is changing the columns. */
  public MirroredView importTakenOver(String importId) {
    return withImports(Set.of(importId));
  }

  public MirroredView importsInvalidated() {
    return withImports(changingImports);
  }

  public MirroredView importEnded(String importId) {
    return withImports(changed(changingImports, importId, false));
  }

  public MirroredView writtenBy(String pipeline, boolean writes) {
    Set<String> now = changed(pipelines, pipeline, writes);
    return new MirroredView(view, id, shards, address, now, epoch, importEpoch, changingImports);
  }

  /** Returns a copy for a Redis at this address, with this many shards. */
  public MirroredView placed(String at, int count) {
    return new MirroredView(view, id, count, at, pipelines, epoch, importEpoch, changingImports);
  }

  private MirroredView withImports(Set<String> changing) {
    return new MirroredView(view, id, shards, address, pipelines, epoch, importEpoch + 1, changing);
  }

  private static Set<String> changed(Set<String> names, String name, boolean present) {
    Set<String> now = new TreeSet<>(names);
    if (present) {
      now.add(name);
    } else {
      now.remove(name);
    }
    return now;
  }
}
