package dev.footfall.format;

import dev.footfall.event.RawRecord;
import dev.footfall.event.SentValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the records of one format. Text must be valid UTF-8. An instance is for one thread. */
interface RecordFormat {
  /**
   * Returns the events or changed rows of a record.
   *
   * @throws BadRecord if the record cannot be read
   */
  List<Part> split(RawRecord record, byte[] value);

  /** Like {@link dev.footfall.format.tree.TreeCodec#unset}. */
  default @Nullable String unset(String path) {
    return null;
  }

  /** One event or changed row of a record. */
  interface Part {
    /**
     * Reads the physical columns into {@code cells}.
     *
     * @param sent receives the original text of each column whose value may not reproduce it
     * @return the undeclared fields as a JSON object, or null if there are none or they are not
     *     kept
     * @throws BadRecord if the record or one of its values cannot be read
     */
    @Nullable String read(@Nullable Object[] cells, @Nullable SentValue[] sent);

    default Change change() {
      return Change.PLAIN;
    }

    static Part of(Change change, Part columns) {
      return new Part() {
        @Override
        public @Nullable String read(@Nullable Object[] cells, @Nullable SentValue[] sent) {
          return columns.read(cells, sent);
        }

        @Override
        public Change change() {
          return change;
        }
      };
    }
  }
}
