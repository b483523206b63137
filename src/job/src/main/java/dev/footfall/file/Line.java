package dev.footfall.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.Limits;
import dev.footfall.event.RawRecord;

/**
 * A line of a file, without its line terminator.
 *
 * @param bytes the line's bytes, one in each char (ISO 8859-1), so that invalid UTF-8 reaches the
 *     decoder unchanged
 */
record Line(String file, long number, String bytes) {

  boolean oversized() {
    return bytes.length() > Limits.RECORD_BYTES;
  }

  boolean blank() {
    return !oversized() && bytes.isBlank();
  }

  Line with(String otherBytes) {
    return new Line(file, number, otherBytes);
  }

  RawRecord record() {
    RawRecord record = new RawRecord(bytes.getBytes(ISO_8859_1), file + ":" + number, null);
    return oversized() ? record.markedRejected(Limits.OVERSIZED) : record;
  }

  /** The inverse of {@link #text}. */
  static String bytes(String text) {
    return new String(text.getBytes(UTF_8), ISO_8859_1);
  }

  static String text(String bytes) {
    return new String(bytes.getBytes(ISO_8859_1), UTF_8);
  }
}
