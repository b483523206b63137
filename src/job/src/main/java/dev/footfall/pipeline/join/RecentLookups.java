package dev.footfall.pipeline.join;

/**
 * Remembers the latest event time at which each key was looked up, so that a version which comes
 * too late can be counted. It only feeds a metric, so it is not checkpointed and has a fixed size:
 * a key is forgotten when another takes its slot. This is the per-event path.
 */
final class RecentLookups {
  static final long NONE = -1;

  private static final int SLOT_BITS = 19;

  /** A slot holds a time in its low bits, and a part of the key's hash in the others. */
  private static final long TIME_MASK = (1L << 48) - 1;

  private final long[] slots = new long[1 << SLOT_BITS];

  void add(String key, long time) {
    slots[slot(key)] = tag(key) | Math.max(time, latest(key));
  }

  long latest(String key) {
    long entry = slots[slot(key)];
    return (entry & ~TIME_MASK) == tag(key) ? entry & TIME_MASK : NONE;
  }

  private static int slot(String key) {
    return (key.hashCode() * 0x9E3779B9) >>> (Integer.SIZE - SLOT_BITS);
  }

  /** It is never zero, which an empty slot has. */
  private static long tag(String key) {
    return (key.hashCode() * 0xC2B2AE3D27D4EB4FL | Long.MIN_VALUE) & ~TIME_MASK;
  }
}
