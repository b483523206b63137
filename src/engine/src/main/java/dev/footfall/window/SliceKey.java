package dev.footfall.window;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;

/**
 * Encodes a slice's start time as the first six bytes of a timeline's key. Newer slices sort first,
 * because most events belong to the newest slice and pages are searched from the front.
 */
final class SliceKey {
  static final int WIDTH = 6;

  /** The only slice of a window that has no bounds. All earlier times are clamped to it. */
  static final long OLDEST = -(1L << 47);

  private static final long NEWEST = (1L << 47) - 1;

  private SliceKey() {}

  static ByteWriter write(long slice, ByteWriter out) {
    return out.clear().writeFixed(NEWEST - Math.min(NEWEST, Math.max(OLDEST, slice)), WIDTH);
  }

  /** Writes the smallest key of the slices that start before the edge. */
  static ByteWriter before(long edge, ByteWriter out) {
    return write(edge - 1, out);
  }

  static long read(ByteReader key) {
    return NEWEST - key.readFixed(WIDTH);
  }
}
