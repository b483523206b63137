package dev.footfall.skew;

import dev.footfall.feature.View;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Collects the changes that some reads of a view need, in bounded memory. When it is full, it lets
 * go of the key with the most changes, which a later pass can take up.
 */
final class HeldChanges {
  private static final int MAX_CHANGES = 1_000_000;

  private final Map<String, List<Read>> reads;
  private final Map<String, List<Change>> changes = new HashMap<>();
  private final List<Read> postponed = new ArrayList<>();
  private final int capacity;
  private final long from;
  private final long to;
  private int held;

  HeldChanges(View view, List<Read> reads) {
    this(view, reads, MAX_CHANGES);
  }

  HeldChanges(View view, List<Read> reads, int capacity) {
    this.reads = HistoryCheck.group(reads, Read::stateKey);
    this.reads.keySet().forEach(key -> changes.put(key, new ArrayList<>()));
    this.capacity = capacity;
    long asOf =
        reads.stream()
            .mapToLong(read -> Math.min(read.times.earliest(), read.times.now()))
            .min()
            .orElseThrow();
    from = view.measures().stream().mapToLong(each -> each.window().start(asOf)).min().orElse(0);
    to = reads.stream().mapToLong(read -> read.times.latest() + 1).max().orElseThrow();
  }

  /** No earlier event is in any of the windows. */
  long from() {
    return Math.max(0, from);
  }

  /** No read can have an event from this time on. */
  long to() {
    return to;
  }

  void add(String key, Change change) {
    List<Change> ofKey = changes.get(key);
    if (ofKey == null || change.time() >= to || (change.event() != null && change.time() < from)) {
      return;
    }
    ofKey.add(change);
    if (++held > capacity) {
      Map.Entry<String, List<Change>> largest =
          Collections.max(
              changes.entrySet(), Comparator.comparingInt(entry -> entry.getValue().size()));
      List<Read> ofLargest = reads.getOrDefault(largest.getKey(), List.of());
      if (largest.getValue().size() > capacity / 2) {
        ofLargest.forEach(read -> read.giveUp(Doubt.TOO_MANY_EVENTS));
      } else {
        postponed.addAll(ofLargest);
      }
      held -= largest.getValue().size();
      changes.remove(largest.getKey());
    }
  }

  /** Judges the keys whose changes are held. Returns the reads that need another pass. */
  List<Read> judge(ViewReplay replay) {
    changes.forEach((key, ofKey) -> replay.judge(key, reads.getOrDefault(key, List.of()), ofKey));
    return postponed;
  }
}
