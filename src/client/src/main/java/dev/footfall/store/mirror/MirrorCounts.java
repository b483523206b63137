package dev.footfall.store.mirror;

import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.slf4j.Logger;

/** Counts the rows that the mirror gave and those that it did not, and logs why it did not. */
public final class MirrorCounts {
  /** Where a row came from. Each but the first is a reason to read it from HBase. */
  enum Outcome {
    SERVED,
    NOT_MIRRORED,
    UNAVAILABLE,
    NOT_CURRENT,
    NOT_COPIED,
    DAMAGED
  }

  /** A cause is logged again only after it has been absent for this long. */
  private static final Duration QUIET = Duration.ofMinutes(5);

  private static final int MAX_CAUSES = 1_000;

  private final Map<Outcome, LongAdder> rows = new EnumMap<>(Outcome.class);
  private final Map<String, Long> lastSeen = new ConcurrentHashMap<>();

  private final Logger log;

  MirrorCounts(Logger log) {
    this.log = log;
    Stream.of(Outcome.values()).forEach(outcome -> rows.put(outcome, new LongAdder()));
  }

  public long served() {
    return rows(Outcome.SERVED).sum();
  }

  /** Returns the number of rows that were left to HBase, for every reason, in lower case. */
  public Map<String, Long> fallbacks() {
    Map<String, Long> counts = new LinkedHashMap<>();
    for (Outcome reason : Outcome.values()) {
      if (reason != Outcome.SERVED) {
        counts.put(reason.name().toLowerCase(Locale.ROOT), rows(reason).sum());
      }
    }
    return Collections.unmodifiableMap(counts);
  }

  void add(Outcome outcome, int count) {
    rows(outcome).add(count);
  }

  private LongAdder rows(Outcome outcome) {
    return Objects.requireNonNull(rows.get(outcome));
  }

  void explain(Outcome reason, String cause) {
    if (lastSeen.size() > MAX_CAUSES) {
      lastSeen.clear();
    }
    long now = System.nanoTime();
    Long before = lastSeen.put(cause, now);
    if (before != null && now - before < QUIET.toNanos()) {
      return;
    }
    if (reason == Outcome.NOT_MIRRORED || reason == Outcome.NOT_COPIED) {
      log.info("Reading HBase instead of the mirror. {}", cause);
    } else {
      log.warn("Reading HBase instead of the mirror. {}", cause);
    }
  }
}
