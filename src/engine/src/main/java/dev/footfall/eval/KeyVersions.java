package dev.footfall.eval;

import dev.footfall.event.Event;
import dev.footfall.event.Version;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** All the versions of one key, on the heap. Batch jobs and the test driver use it. */
public final class KeyVersions {
  private final NavigableMap<byte[], Event> byOrder = new TreeMap<>(Arrays::compareUnsigned);

  /** Adds the next version in the order of arrival, and returns it as it was settled. */
  public Event add(Event version) {
    Map.Entry<byte[], Event> newest = byOrder.lastEntry();
    Event timed = version.timedAfter(newest == null ? null : newest.getKey());
    byte[] order = timed.order();
    Map.Entry<byte[], Event> previous = byOrder.floorEntry(order);
    Event settled = timed.completedFrom(previous == null ? Map.of() : previous.getValue().values());
    byOrder.put(order, settled);
    return settled;
  }

  /** Returns the newest version at or before the time, which may be a deletion, or null. */
  public @Nullable Event at(long time) {
    Map.Entry<byte[], Event> found = byOrder.lowerEntry(Version.firstOrderAfter(time));
    return found == null ? null : found.getValue();
  }

  /** Returns the newest version, which may be a deletion, or null if there is none yet. */
  public @Nullable Event newest() {
    return byOrder.isEmpty() ? null : byOrder.lastEntry().getValue();
  }

  /** Returns the versions and deletions, oldest first. */
  public Collection<Event> all() {
    return byOrder.values();
  }
}
