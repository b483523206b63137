package dev.footfall.window.page;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import java.util.Arrays;

/**
 * A place in one page. This is the per-event path.
 *
 * <p>A page is empty, or a level byte (0 for a leaf) and then entries in key order: key length,
 * key, value length, value. Above the leaves a key is the least that its child may hold, the first
 * key is ignored, and a value is the child's page number and then its summary, if that is known.
 */
final class PageCursor {
  private static final PageBuffer NOWHERE = PageBuffer.of(new byte[0]);

  private final ByteReader reader = new ByteReader();
  private PageBuffer sheet = NOWHERE;
  private int section;
  private int start;
  private int keyStart;
  private int keyEnd;
  private int valueStart;
  private int end;

  /** Moves to just before the page's first entry. */
  PageCursor open(PageBuffer page, int pageSection) {
    sheet = page;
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
    if (start >= sheet.end(section)) {
      return false;
    }
    byte[] bytes = sheet.bytes;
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
    return end >= sheet.end(section);
  }

  int level() {
    return pageLength() == 0 ? 0 : sheet.bytes[sheet.start(section)];
  }

  int pageLength() {
    return sheet.length(section);
  }

  /** The entry's key, in a reader that the next call reuses. */
  ByteReader key() {
    return reader.wrap(sheet.bytes, keyStart, keyEnd);
  }

  /** The entry's value, in a reader that the next call reuses. */
  ByteReader value() {
    return reader.wrap(sheet.bytes, valueStart, end);
  }

  long child() {
    return value().readOrdered();
  }

  /** Replaces the entry, or fills the gap, with encoded entries, and moves to the first of them. */
  void replace(ByteWriter entries) {
    if (pageLength() == 0) {
      sheet.replace(section, new byte[1], 1);
      rewind();
    }
    sheet.splice(section, start, end, entries.array(), entries.size());
    if (pageLength() == 1) {
      sheet.replace(section, entries.array(), 0);
      rewind();
    }
    end = start;
    next();
  }

  /** Moves to the gap after the entry. */
  void skipToGap() {
    start = end;
  }

  /** Takes this entry and all after it off the page, and returns them as a page. */
  byte[] cut() {
    byte[] page = Arrays.copyOfRange(sheet.bytes, start - 1, sheet.end(section));
    page[0] = (byte) level();
    sheet.splice(section, start, sheet.end(section), page, 0);
    return page;
  }

  byte[] copyPage() {
    return sheet.copy(section);
  }

  void replacePage(byte[] page) {
    sheet.replace(section, page, page.length);
    rewind();
  }

  private int firstEntry() {
    return Math.min(sheet.start(section) + 1, sheet.end(section));
  }

  private int compareTo(ByteWriter key) {
    // Keys are a few bytes long, where a plain loop beats the JDK's vectorized comparison.
    byte[] bytes = sheet.bytes;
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
