package dev.footfall.aggregate;

import dev.footfall.time.TimeWindow;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Describes the newest session, until the as-of time is more than the gap after its last event.
 *
 * <p>No slice is wider than the gap, so a slice's events belong to one session. The partial result
 * of a span of time is its newest session, and whether that is <em>closed</em>: the span has an
 * older one too. Spans are merged newest first. Older slices are kept, because a late event can
 * join two sessions.
 */
final class CurrentSession implements MergeableAggregate {
  private static final long MILLIS_PER_SECOND = 1_000;

  private enum Result {
    EVENTS,
    SECONDS,
    START
  }

  private final Result result;
  private final long gap;
  private long events;
  private long first;
  private long last;
  private boolean closed;

  private CurrentSession(AggregateCall call, Result result) {
    this.result = result;
    gap = call.constants().get(0).longValue();
  }

  static CurrentSession events(AggregateCall call) {
    return new CurrentSession(call, Result.EVENTS);
  }

  static CurrentSession seconds(AggregateCall call) {
    return new CurrentSession(call, Result.SECONDS);
  }

  static CurrentSession start(AggregateCall call) {
    return new CurrentSession(call, Result.START);
  }

  @Override
  public long slice(long time) {
    return time - Math.floorMod(time, Math.max(1, gap));
  }

  @Override
  public void clear() {
    events = 0;
    closed = false;
  }

  @Override
  public void add(long time, ByteReader arguments) {
    join(1, time, time, false);
  }

  @Override
  public void merge(ByteReader partial) {
    long count = partial.readUnsigned();
    long start = partial.readOrdered();
    join(count, start, start + partial.readUnsigned(), partial.read() == 1);
  }

  @Override
  public void write(ByteWriter out) {
    out.writeUnsigned(events).writeOrdered(first).writeUnsigned(last - first).write(closed ? 1 : 0);
  }

  @Override
  public void addCopies(long time, ByteReader arguments, long copies) {
    join(copies, time, time, false);
  }

  @Override
  public @Nullable Object result(long asOf) {
    if (!isCurrent(asOf)) {
      return result == Result.EVENTS ? 0L : null;
    }
    return switch (result) {
      case EVENTS -> events;
      case SECONDS -> (last - first) / MILLIS_PER_SECOND;
      case START -> Instant.ofEpochMilli(first);
    };
  }

  @Override
  public boolean timesOut() {
    return true;
  }

  @Override
  public long nextChange(long asOf) {
    return isCurrent(asOf) ? last + gap + 1 : TimeWindow.NEVER;
  }

  private boolean isCurrent(long asOf) {
    return events > 0 && asOf <= last + gap;
  }

  private void join(long count, long start, long end, boolean hasOlder) {
    if (closed || (events > 0 && first - end > gap)) {
      closed = true;
      return;
    }
    first = events == 0 ? start : Math.min(first, start);
    last = events == 0 ? end : Math.max(last, end);
    events += count;
    closed = hasOlder;
  }
}
