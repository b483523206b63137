package dev.footfall.window.page;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;

/** Something that can be said of a run of entries, and merged. A tree has one kind of summary. */
public interface Summary {
  /** Takes in the next entry's value. */
  void entry(ByteReader value);

  /** Takes in what {@link #write} wrote of the next run. */
  void run(ByteReader summary);

  /** Writes at least one byte. */
  void write(ByteWriter out);

  /** An empty summary of the same kind. */
  Summary fresh();
}
