package dev.footfall.batch.training;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;

/** What a lookup has found of its key. */
enum Found {
  /** The key is NULL, so the answer has no values. */
  NULL_KEY,

  /** The key has no earlier event or row, and none is known from any other time. */
  NOTHING,

  /** The key has events or versions, but no earlier event and no row at the time. */
  AT_OTHER_TIMES,

  /** A view's key has an earlier event, or a keyed table's key has a row. */
  ROW;

  private static final Found[] ALL = values();

  static Found read(ByteReader in) {
    return ALL[in.read()];
  }

  @SuppressWarnings("EnumOrdinal") // The byte never outlives its job.
  ByteWriter write(ByteWriter out) {
    return out.write(ordinal());
  }
}
