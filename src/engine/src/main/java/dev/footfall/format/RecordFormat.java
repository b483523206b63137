package dev.footfall.format;

import dev.footfall.event.RawRecord;
import dev.footfall.event.SentValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the records of one format. An instance is for one thread. */
interface RecordFormat {
  /**
   * Reads the physical columns of a record into {@code cells}. Text must be valid UTF-8.
   *
   * @param sent receives the original text of each column whose value may not reproduce it
   * @return the undeclared fields as a JSON object, or null if there are none or they are not kept
   * @throws BadRecord if the record or one of its values cannot be read
   */
  @Nullable String read(
      RawRecord record, byte[] value, @Nullable Object[] cells, @Nullable SentValue[] sent);

  /** Splits a record whose events are in the array at a path. A format without arrays has one. */
  default List<Part> split(RawRecord record, byte[] value, String array) {
    return List.of((cells, sent) -> read(record, value, cells, sent));
  }

  /** Like {@link dev.footfall.format.tree.TreeCodec#unset}. */
  default @Nullable String unset(String path) {
    return null;
  }

  /** One event of a record. */
  interface Part {
    /** Like {@link RecordFormat#read}. */
    @Nullable String read(@Nullable Object[] cells, @Nullable SentValue[] sent);
  }
}
