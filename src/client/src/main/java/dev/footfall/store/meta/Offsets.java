package dev.footfall.store.meta;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Arithmetic on Kafka offsets by partition. A partition that a map lacks is at 0. */
public final class Offsets {
  private Offsets() {}

  public static long at(Map<Integer, Long> offsets, int partition) {
    return Math.max(0, offsets.getOrDefault(partition, 0L));
  }

  /** In each partition, the greater. */
  public static Map<Integer, Long> max(Map<Integer, Long> one, Map<Integer, Long> other) {
    Map<Integer, Long> greater = new TreeMap<>(one);
    other.forEach((partition, offset) -> greater.merge(partition, offset, Math::max));
    return greater;
  }

  /** In each partition of the first, the lesser. */
  public static Map<Integer, Long> min(Map<Integer, Long> one, Map<Integer, Long> other) {
    Map<Integer, Long> lesser = new TreeMap<>(one);
    lesser.replaceAll((partition, offset) -> Math.min(offset, at(other, partition)));
    return lesser;
  }

  /** Whether the first lies beyond the second in any partition. */
  public static boolean exceeds(Map<Integer, Long> one, Map<Integer, Long> other) {
    return one.entrySet().stream().anyMatch(entry -> entry.getValue() > at(other, entry.getKey()));
  }

  public static Map<Integer, Long> of(List<Heartbeat> beats) {
    Map<Integer, Long> offsets = new TreeMap<>();
    beats.forEach(beat -> offsets.put(beat.partition(), Math.max(0, beat.offset())));
    return offsets;
  }
}
