package dev.footfall.pipeline.runtime;

import dev.footfall.event.Event;
import dev.footfall.event.Version;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.UserKeys;
import dev.footfall.schema.ViewKey;
import dev.footfall.store.meta.Erasures;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Says what an erasure does to the versions of a keyed table. A version of an erased user counts as
 * a deletion, and leaves no trace if its key holds the user's id.
 */
public final class ErasedVersions {
  private ErasedVersions() {}

  public static boolean mayHaveOwners(EventTable table) {
    return table.indexOf(EventTable.USER_ID) >= 0;
  }

  /** Returns the earliest instant at which the version is known to have existed. */
  public static long knownSince(Event version, long waitingSince) {
    return Math.min(Math.min(version.time(), version.arrival()), waitingSince);
  }

  public static boolean covers(Erasures erasures, @Nullable String owner, long knownSince) {
    return owner != null && erasures.covers(owner, knownSince);
  }

  public static boolean isInKey(EventTable table, String key, @Nullable String owner) {
    return owner != null
        && (UserKeys.followsFromKey(table)
            || ViewKey.split(key, table.primaryKey().size()).contains(owner));
  }

  /** Returns the deletion to store in a version's place, or null if nothing may be stored. */
  public static @Nullable Event deletionFor(EventTable table, Event version) {
    Version its = Objects.requireNonNull(version.version());
    if (isInKey(table, version.user(), its.owner())) {
      return null;
    }
    Map<String, Object> key = new HashMap<>(version.values());
    key.keySet().retainAll(table.primaryKey());
    return new Event(
        version.user(),
        version.type(),
        version.time(),
        null,
        key,
        Map.of(),
        null,
        version.position(),
        version.arrival(),
        version.firstOffset(),
        version.arrivalGuessed(),
        Version.of(true, its.sequence(), null),
        Map.of());
  }
}
