package dev.footfall.window.page;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;

/**
 * An aggregate of consecutive entries of a tree, such as the sum of their values. Inner pages cache
 * the summary of each child, so all reads of one tree must use the same kind of summary.
 */
public interface Summary {
  /** Adds the next entry. */
  void addEntry(ByteReader key, ByteReader value);

  /** Adds the next range of entries, given as the bytes that {@link #write} wrote for it. */
  void addSummary(ByteReader summary);

  /** Writes the summary. It must take at least one byte, because no bytes mean "not cached". */
  void write(ByteWriter out);

  /** Returns an empty summary of the same kind. */
  Summary newEmpty();
}
