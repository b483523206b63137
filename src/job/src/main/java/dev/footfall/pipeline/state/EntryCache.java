package dev.footfall.pipeline.state;

import dev.footfall.window.page.WriteBackQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The entries of a {@link RowState} that are on the heap. A name's hash picks a set of a few slots,
 * in which the least recently used entry gives way. Most keys of a large table miss, and here a
 * miss reads one cache line of hashes, where a linked hash map follows several pointers. This is
 * the per-event path.
 */
final class EntryCache {
  private static final int WAYS = 8;
  private static final int ENTRY_OVERHEAD = 150;
  private static final int TYPICAL_ENTRY_BYTES = 256;
  private static final int MAX_SETS = 1 << 20;

  static final class Entry {
    final WriteBackQueue.Link<Entry> link = new WriteBackQueue.Link<>();
    final String anchor;
    final String name;
    byte @Nullable [] value;
    boolean dirty;
    private int weight;

    private Entry(String anchor, String name) {
      this.anchor = anchor;
      this.name = name;
    }
  }

  private final long maxWeight;
  private final Consumer<Entry> onEviction;
  private final int sets;
  private final int[] hashes;
  private final @Nullable Entry[] entries;
  private long weight;

  /** The slot to empty next when the entries are larger than typical. */
  private int hand;

  EntryCache(long maxWeight, Consumer<Entry> onEviction) {
    this.maxWeight = maxWeight;
    this.onEviction = onEviction;
    sets = (int) Math.max(1, Math.min(MAX_SETS, maxWeight / TYPICAL_ENTRY_BYTES / WAYS));
    hashes = new int[sets * WAYS];
    entries = new Entry[sets * WAYS];
  }

  @Nullable Entry get(String name) {
    int hash = name.hashCode();
    int first = firstSlot(hash);
    for (int slot = first; slot < first + WAYS; slot++) {
      Entry entry = hashes[slot] == hash ? entries[slot] : null;
      if (entry != null && entry.name.equals(name)) {
        moveToFront(first, slot, entry, hash);
        return entry;
      }
    }
    return null;
  }

  /** Adds an entry with no value. The cache must not have its name. */
  Entry add(String anchor, String name) {
    int first = firstSlot(name.hashCode());
    evict(first + WAYS - 1);
    Entry entry = new Entry(anchor, name);
    moveToFront(first, first + WAYS - 1, entry, name.hashCode());
    return entry;
  }

  /** Sets the value of an entry that was just returned, and evicts others to make room for it. */
  @SuppressWarnings("ReferenceEquality")
  void set(Entry entry, byte @Nullable [] value) {
    weight -= entry.weight;
    entry.value = value;
    entry.weight = ENTRY_OVERHEAD + entry.name.length() + (value == null ? 0 : value.length);
    weight += entry.weight;
    while (weight > Math.max(maxWeight, entry.weight)) {
      hand = (hand + 1) % entries.length;
      if (entries[hand] != entry) {
        evict(hand);
      }
    }
  }

  private int firstSlot(int hash) {
    return (int) ((Integer.toUnsignedLong(hash * 0x9E3779B9) * sets) >>> Integer.SIZE) * WAYS;
  }

  private void moveToFront(int first, int slot, Entry entry, int hash) {
    if (slot > first) {
      System.arraycopy(hashes, first, hashes, first + 1, slot - first);
      System.arraycopy(entries, first, entries, first + 1, slot - first);
      hashes[first] = hash;
      entries[first] = entry;
    }
  }

  private void evict(int slot) {
    Entry entry = entries[slot];
    if (entry != null) {
      entries[slot] = null;
      weight -= entry.weight;
      onEviction.accept(entry);
    }
  }
}
