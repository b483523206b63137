package dev.footfall.bench;

import java.util.EnumSet;
import java.util.Set;

/** The parts of the benchmark, each of which can be run separately. */
public enum Part {
  /** Stands for all the parts from {@link #COMPUTE} on. */
  ENGINE,
  SCORING,
  READS,
  REQUESTS,
  MIRROR,
  BACKFILL,
  COMPUTE,
  BY_HAND,
  KAFKA_STREAMS,
  IDS,
  SLOTS,
  UNION,
  AVRO,
  SQL,
  NESTED,
  LAST_ROWS,
  GROUPS,
  JOINED,
  JOINED_SQL,
  CHANGES,
  HOT_KEY,
  MANY_KEYS,
  STATE,
  END_TO_END,
  SUSTAINED,
  SUSTAINED_BY_HAND,
  FRESHNESS,
  JOINED_FRESHNESS;

  /** Returns the given parts, and those that they stand for or are compared with. */
  static Set<Part> expand(Set<Part> given) {
    Set<Part> parts = EnumSet.copyOf(given);
    if (parts.remove(ENGINE)) {
      parts.addAll(EnumSet.range(COMPUTE, JOINED_FRESHNESS));
    }
    if (parts.contains(JOINED_SQL)) {
      parts.add(JOINED);
    }
    if (EnumSet.range(BY_HAND, MANY_KEYS).stream().anyMatch(parts::contains)) {
      parts.add(COMPUTE);
    }
    return parts;
  }
}
