package dev.footfall.window.page;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import java.util.Arrays;

/**
 * Points at an entry of one page, or at a gap between entries, and edits the page there. This is
 * the per-event path.
 *
 * <p>An empty page has no bytes. Any other page is a level byte (0 for a leaf) followed by its
 * entries in key order. An entry is the key's length, the key, the value's length and the value.
 *
 * <p>In an inner page, an entry's key is the smallest key that its child may hold, except that the
 * first entry's key is ignored. The entry's value is the child's page number, followed by the
 * child's {@link Summary} if one is cached.
 */
final class PageCursor {
  private static final PageBuffer NOWHERE = PageBuffer.of(new byte[0]);

  private final ByteReader reader = new ByteReader();
  private final ByteReader keyReader = new ByteReader();
  private PageBuffer buffer = NOWHERE;
  private int section;
  private int start;
  private int keyStart;
  private int keyEnd;
  private int valueStart;
  private int end;

  /** Moves to just before the page's first entry. */
  PageCursor open(PageBuffer page, int pageSection) {
    buffer = page;
    section = pageSection;
    return rewind();
  }

  PageCursor rewind() {
    end = firstEntry();
    start = end;
    return this;
  }

  /** Moves to the next entry or, if there is none, to the gap at the page's end. */
  boolean next() {
    start = end;
    if (start >= buffer.end(section)) {
      return false;
    }
    byte[] bytes = buffer.bytes;
    int length = bytes[start];
    keyStart = start + 1;
    if (length < 0) {
      length = reader.wrap(bytes, start, bytes.length).readCount();
      keyStart = reader.position();
    }
    keyEnd = keyStart + length;
    length = bytes[keyEnd];
    valueStart = keyEnd + 1;
    if (length < 0) {
      length = reader.wrap(bytes, keyEnd, bytes.length).readCount();
      valueStart = reader.position();
    }
    end = valueStart + length;
    return true;
  }

  /** Moves on to the entry with the key or, if there is none, to the gap where it belongs. */
  boolean seek(ByteWriter key) {
    while (next()) {
      int order = compareTo(key);
      if (order >= 0) {
        end = order == 0 ? end : start;
        return order == 0;
      }
    }
    return false;
  }

  /** Moves to the child that may hold the key. */
  void seekChild(ByteWriter key) {
    next();
    int child = start;
    while (next() && compareTo(key) <= 0) {
      child = start;
    }
    end = child;
    next();
  }

  void seekLast() {
    while (!isLast()) {
      next();
    }
  }

  boolean isBelow(ByteWriter key) {
    return compareTo(key) < 0;
  }

  boolean isLast() {
    return end >= buffer.end(section);
  }

  int level() {
    return pageLength() == 0 ? 0 : buffer.bytes[buffer.start(section)];
  }

  int pageLength() {
    return buffer.length(section);
  }

  /** Returns the entry's key, in a reader that the next call reuses. */
  ByteReader key() {
    return keyReader.wrap(buffer.bytes, keyStart, keyEnd);
  }

  /** Returns the entry's value, in a reader that the next call reuses. */
  ByteReader value() {
    return reader.wrap(buffer.bytes, valueStart, end);
  }

  long child() {
    return value().readOrdered();
  }

  /** Replaces the entry, or fills the gap, with encoded entries, and moves to the first of them. */
  void replace(ByteWriter entries) {
    if (pageLength() == 0) {
      buffer.replace(section, new byte[1], 1);
      rewind();
    }
    buffer.splice(section, start, end, entries.array(), entries.size());
    if (pageLength() == 1) {
      buffer.replace(section, entries.array(), 0);
      rewind();
    }
    end = start;
    next();
  }

  /** Moves to the gap after the entry. */
  void skipToGap() {
    start = end;
  }

  /** Removes this entry and all later ones from the page, and returns them as a new page. */
  byte[] cut() {
    byte[] page = Arrays.copyOfRange(buffer.bytes, start - 1, buffer.end(section));
    page[0] = (byte) level();
    buffer.splice(section, start, buffer.end(section), page, 0);
    return page;
  }

  byte[] copyPage() {
    return buffer.copy(section);
  }

  void replacePage(byte[] page) {
    buffer.replace(section, page, page.length);
    rewind();
  }

  private int firstEntry() {
    return Math.min(buffer.start(section) + 1, buffer.end(section));
  }

  private int compareTo(ByteWriter key) {
    // Keys are a few bytes long, where a plain loop beats the JDK's vectorized comparison.
    byte[] bytes = buffer.bytes;
    byte[] other = key.array();
    int shared = Math.min(keyEnd - keyStart, key.size());
    for (int i = 0; i < shared; i++) {
      if (bytes[keyStart + i] != other[i]) {
        return (bytes[keyStart + i] & 0xFF) - (other[i] & 0xFF);
      }
    }
    return keyEnd - keyStart - key.size();
  }
}
