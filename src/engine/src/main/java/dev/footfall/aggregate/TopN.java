package dev.footfall.aggregate;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.ValueCodec;
import dev.footfall.value.ValueType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the first n values in some order. It implements {@code FIRST_VALUE}, {@code LAST_VALUE},
 * {@code MAX_BY}, {@code MIN_BY} and the functions whose names contain {@code _N}.
 *
 * <p>An entry is what orders the value, if that is the event's time or a second argument, followed
 * by the value. The partial result is the entries in order, each preceded by its length. Entries
 * after the one that exceeds the size limit are dropped, because any result that includes that
 * entry is NULL anyway.
 */
final class TopN implements MergeableAggregate {
  private static final int TIME_BYTES = 6;

  enum Order {
    EARLIEST(TIME_BYTES, 1),
    LATEST(TIME_BYTES, -1),
    LATEST_DISTINCT(TIME_BYTES, -1),
    SMALLEST(0, 1),
    LARGEST(0, -1);

    private final int prefix;
    private final int direction;

    Order(int prefix, int direction) {
      this.prefix = prefix;
      this.direction = direction;
    }
  }

  private final ValueType type;
  private final @Nullable ValueType orderType;
  private final Order order;
  private final Comparator<byte[]> comparator;
  private final boolean single;
  private final int limit;
  private final List<byte[]> entries = new ArrayList<>();
  private final Map<ByteBuffer, byte[]> byValue = new HashMap<>();
  private final ByteWriter scratch = new ByteWriter();
  private long bytes;

  TopN(AggregateCall call, Order order) {
    this.order = order;
    type = call.argumentTypes().get(0);
    orderType = call.argumentTypes().size() > 1 ? call.argumentTypes().get(1) : null;
    single = call.constants().isEmpty();
    limit = single ? 1 : call.constants().get(0).intValue();
    comparator = (a, b) -> order.direction * Arrays.compareUnsigned(a, b);
  }

  @Override
  public void clear() {
    entries.clear();
    byValue.clear();
    bytes = 0;
  }

  @Override
  public void add(long time, ByteReader arguments) {
    offer(entry(time, arguments));
  }

  @Override
  public boolean mayDependOn(long time, ByteReader arguments) {
    return Collections.binarySearch(entries, entry(time, arguments), comparator) >= 0;
  }

  private byte[] entry(long time, ByteReader arguments) {
    scratch.clear().writeFixed(time, order.prefix);
    if (orderType == null) {
      scratch.write(arguments);
    } else {
      int start = arguments.position();
      ValueCodec.read(type, arguments);
      scratch.write(arguments).write(arguments.array(), start, arguments.position());
    }
    return scratch.toArray();
  }

  @Override
  public void addCopies(long time, ByteReader arguments, long copies) {
    byte[] entry = entry(time, arguments);
    long left = order == Order.LATEST_DISTINCT ? 1 : copies;
    while (left > 0 && offer(entry)) {
      left--;
    }
  }

  @Override
  public void merge(ByteReader partial) {
    boolean wanted = true;
    while (wanted && partial.hasMore()) {
      wanted = offer(partial.readSized());
    }
  }

  @Override
  public void write(ByteWriter out) {
    entries.forEach(out::writeSized);
  }

  @Override
  public @Nullable Object result(long asOf) {
    if (entries.isEmpty()) {
      return null;
    } else if (single) {
      return value(entries.get(0));
    }
    CollectionSize.check(entries.size(), bytes);
    return entries.stream().map(this::value).toList();
  }

  /**
   * Inserts the entry if it qualifies. Returns false if it ranks too low, as any later entry will.
   */
  private boolean offer(byte[] entry) {
    boolean last = entries.isEmpty() || comparator.compare(entry, last()) >= 0;
    if (last && (entries.size() == limit || bytes > CollectionSize.BYTES)) {
      return false;
    }
    if (order == Order.LATEST_DISTINCT && !supersedes(entry)) {
      return true;
    }
    int index = last ? entries.size() : Collections.binarySearch(entries, entry, comparator);
    entries.add(index < 0 ? -index - 1 : index, entry);
    bytes += entry.length;
    while (entries.size() > limit || bytes - last().length > CollectionSize.BYTES) {
      byte[] dropped = entries.remove(entries.size() - 1);
      bytes -= dropped.length;
      byValue.remove(valueOf(dropped));
    }
    return true;
  }

  /**
   * Removes the older entry with the same value, if there is one. Returns false, and changes
   * nothing, if the existing entry is at least as recent.
   */
  private boolean supersedes(byte[] entry) {
    byte[] known = byValue.get(valueOf(entry));
    if (known != null && comparator.compare(known, entry) <= 0) {
      return false;
    } else if (known != null) {
      entries.remove(Collections.binarySearch(entries, known, comparator));
      bytes -= known.length;
    }
    byValue.put(valueOf(entry), entry);
    return true;
  }

  private byte[] last() {
    return entries.get(entries.size() - 1);
  }

  private ByteBuffer valueOf(byte[] entry) {
    return ByteBuffer.wrap(entry, order.prefix, entry.length - order.prefix);
  }

  private Object value(byte[] entry) {
    ByteReader in = new ByteReader().wrap(entry, order.prefix, entry.length);
    if (orderType != null) {
      ValueCodec.read(orderType, in);
    }
    return ValueCodec.read(type, in);
  }
}
