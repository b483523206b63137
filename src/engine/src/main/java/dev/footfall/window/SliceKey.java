package dev.footfall.window;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;

/**
 * The start of a slice as the first six bytes of a tree's key. Newer slices sort first, since most
 * events belong to the newest.
 */
final class SliceKey {
  static final int WIDTH = 6;

  /** The one slice of a lifetime. It also takes times too far back for any window to tell apart. */
  static final long OLDEST = -(1L << 47);

  private static final long NEWEST = (1L << 47) - 1;

  private SliceKey() {}

  static ByteWriter write(long slice, ByteWriter out) {
    return out.clear().writeFixed(NEWEST - Math.min(NEWEST, Math.max(OLDEST, slice)), WIDTH);
  }

  /** The least key of the slices that start before the edge. */
  static ByteWriter before(long edge, ByteWriter out) {
    return write(edge - 1, out);
  }

  static long read(ByteReader key) {
    return NEWEST - key.readFixed(WIDTH);
  }
}
