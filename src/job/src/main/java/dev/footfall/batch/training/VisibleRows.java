package dev.footfall.batch.training;

import dev.footfall.batch.SortRecord;
import dev.footfall.window.AggregateInput;
import java.util.List;
import java.util.function.Consumer;

/**
 * Works out which labels see each version of a keyed table's row. A label sees the newest of the
 * versions that were known before its time, so one that became known after a newer one is never
 * seen. The versions must come key by key, and each key's newest first.
 */
final class VisibleRows {
  private long until = Long.MAX_VALUE;

  void startKey() {
    until = Long.MAX_VALUE;
  }

  /** Emits the records of the key's next older version. A deletion has no inputs. */
  void add(List<AggregateInput> inputs, long knownAt, Consumer<SortRecord> out) {
    if (knownAt >= until) {
      return;
    }
    for (AggregateInput input : inputs) {
      out.accept(PointInTimeJoin.row(input, true, knownAt));
      if (until != Long.MAX_VALUE) {
        out.accept(PointInTimeJoin.row(input, false, until));
      }
    }
    until = knownAt;
  }
}
