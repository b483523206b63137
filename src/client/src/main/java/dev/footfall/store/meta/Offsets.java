package dev.footfall.store.meta;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Compares and combines maps from Kafka partition to offset. A missing partition has offset 0. */
public final class Offsets {
  private Offsets() {}

  public static long at(Map<Integer, Long> offsets, int partition) {
    return Math.max(0, offsets.getOrDefault(partition, 0L));
  }

  /** Returns the greater offset for each partition. */
  public static Map<Integer, Long> max(Map<Integer, Long> one, Map<Integer, Long> other) {
    Map<Integer, Long> greater = new TreeMap<>(one);
    other.forEach((partition, offset) -> greater.merge(partition, offset, Math::max));
    return greater;
  }

  /** Returns the lesser offset for each partition of the first map. */
  public static Map<Integer, Long> min(Map<Integer, Long> one, Map<Integer, Long> other) {
    Map<Integer, Long> lesser = new TreeMap<>(one);
    lesser.replaceAll((partition, offset) -> Math.min(offset, at(other, partition)));
    return lesser;
  }

  /** Whether the first map has a greater offset than the second in any partition. */
  public static boolean exceeds(Map<Integer, Long> one, Map<Integer, Long> other) {
    return one.entrySet().stream().anyMatch(entry -> entry.getValue() > at(other, entry.getKey()));
  }

  public static Map<Integer, Long> of(List<Heartbeat> heartbeats) {
    Map<Integer, Long> offsets = new TreeMap<>();
    heartbeats.forEach(
        heartbeat -> offsets.put(heartbeat.partition(), Math.max(0, heartbeat.offset())));
    return offsets;
  }
}
