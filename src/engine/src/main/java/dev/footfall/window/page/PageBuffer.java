package dev.footfall.window.page;

import dev.footfall.value.ByteWriter;
import java.util.Arrays;

/**
 * Holds pages in one byte array, which is divided into sections that grow and shrink in place. The
 * root of a {@link PageSet} has a section for each tree, and any other page is a buffer with one
 * section.
 */
public final class PageBuffer {
  private static final int OVERHEAD = 72;

  byte[] bytes;
  boolean dirty;
  private final int[] ends;

  /** Wraps both arrays without copying them. Section i ends at {@code ends[i]}. */
  public PageBuffer(byte[] bytes, int[] ends) {
    this.bytes = bytes;
    this.ends = ends;
  }

  static PageBuffer of(byte[] section) {
    return new PageBuffer(section, new int[] {section.length});
  }

  public boolean isEmpty() {
    return size() == 0;
  }

  public int length(int section) {
    return end(section) - start(section);
  }

  public void copyTo(int section, ByteWriter out) {
    out.write(bytes, start(section), end(section));
  }

  /** Estimates the bytes of heap that this buffer takes. */
  public int weight() {
    return OVERHEAD + bytes.length + ends.length * Integer.BYTES;
  }

  int start(int section) {
    return section == 0 ? 0 : ends[section - 1];
  }

  int end(int section) {
    return ends[section];
  }

  byte[] copy(int section) {
    return Arrays.copyOfRange(bytes, start(section), end(section));
  }

  /** Replaces the bytes from {@code from} to {@code to}, which lie in the section. */
  void splice(int section, int from, int to, byte[] replacement, int length) {
    int growth = length - (to - from);
    if (growth != 0) {
      int size = size();
      if (size + growth > bytes.length) {
        bytes = Arrays.copyOf(bytes, size + growth + Math.max(48, size / 4));
      }
      System.arraycopy(bytes, to, bytes, to + growth, size - to);
      for (int i = section; i < ends.length; i++) {
        ends[i] += growth;
      }
    }
    System.arraycopy(replacement, 0, bytes, from, length);
    dirty = true;
  }

  void replace(int section, byte[] replacement, int length) {
    splice(section, start(section), end(section), replacement, length);
  }

  private int size() {
    return ends.length == 0 ? 0 : ends[ends.length - 1];
  }
}
