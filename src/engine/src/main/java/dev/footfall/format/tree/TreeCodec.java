package dev.footfall.format.tree;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Converts between trees and the bytes of one binary format. An instance is for one thread. */
public interface TreeCodec {
  /**
   * Reads a record.
   *
   * @throws dev.footfall.event.BadRecord if the record is wrong
   * @throws dev.footfall.UnavailableException if its schema cannot be had just now
   */
  Map<String, @Nullable Object> read(byte[] value);

  /**
   * Writes a record. Fields that the format's schema lacks are left out.
   *
   * @throws dev.footfall.event.BadRecord if the schema cannot hold a value
   */
  byte[] write(Map<String, @Nullable Object> fields);

  /**
   * Returns the text that the field at a path has if its producer does not set it, under the schema
   * of the last record read. Returns null if such a field is null.
   */
  default @Nullable String unset(String path) {
    return null;
  }
}
