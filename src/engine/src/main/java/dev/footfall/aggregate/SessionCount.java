package dev.footfall.aggregate;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;

/**
 * Counts sessions, which are sequences of events with no gap longer than a limit. No slice is wider
 * than that limit, so the events of a slice belong to one session. To merge two neighbouring spans
 * of time, it is enough to know the number of sessions and the first and last event time of each.
 */
final class SessionCount implements MergeableAggregate {
  private final long gap;
  private long sessions;
  private long first;
  private long last;

  SessionCount(AggregateCall call) {
    gap = call.constants().get(0).longValue();
  }

  @Override
  public long slice(long time) {
    return time - Math.floorMod(time, Math.max(1, gap));
  }

  @Override
  public void clear() {
    sessions = 0;
  }

  @Override
  public void add(long time, ByteReader arguments) {
    join(1, time, time);
  }

  @Override
  public void merge(ByteReader partial) {
    long count = partial.readUnsigned();
    long start = partial.readOrdered();
    join(count, start, start + partial.readUnsigned());
  }

  @Override
  public void write(ByteWriter out) {
    out.writeUnsigned(sessions).writeOrdered(first).writeUnsigned(last - first);
  }

  @Override
  public Object result(long asOf) {
    return sessions;
  }

  private void join(long count, long start, long end) {
    if (sessions == 0) {
      sessions = count;
      first = start;
      last = end;
      return;
    }
    long between = Math.max(first, start) - Math.min(last, end);
    sessions += between > gap ? count : count - 1;
    first = Math.min(first, start);
    last = Math.max(last, end);
  }
}
