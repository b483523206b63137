package dev.footfall.batch.training;

import dev.footfall.feature.RequestView;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Decides between {@code 7.0} and {@code 7} for the ids that pandas may have written as floats. The
 * job computes a label once for each way to spell its ids. An id keeps its fraction if a lookup
 * finds it that way, at any time, and loses it otherwise. The label's row is thus always the answer
 * to one request, whose values it shows.
 *
 * <p>A spelling's number has one bit for each such column, which is set if the fraction is dropped.
 */
final class Spellings {
  /** Any further columns share the last bit, so that a label costs at most eight requests. */
  private static final int MAX_BITS = 3;

  private final int[] columns;
  private final int count;

  /** For each lookup, the bits of the columns that its key reads. */
  private final int[] bitsOfLookups;

  /** Takes the indexes of the request's columns that may have been written as floats. */
  Spellings(int[] columns, List<RequestView.Lookup> lookups) {
    this.columns = columns;
    count = 1 << Math.min(columns.length, MAX_BITS);
    bitsOfLookups = new int[lookups.size()];
    for (int i = 0; i < lookups.size(); i++) {
      for (int column = 0; column < columns.length; column++) {
        bitsOfLookups[i] |= lookups.get(i).reads(columns[column]) ? bit(column) : 0;
      }
    }
  }

  boolean vary() {
    return count > 1;
  }

  /** Returns the request in each spelling, starting with the one that the file has. */
  List<@Nullable Object[]> of(@Nullable Object[] request) {
    List<@Nullable Object[]> all = new ArrayList<>(count);
    for (int spelling = 0; spelling < count; spelling++) {
      @Nullable Object[] spelled = request.clone();
      for (int i = 0; i < columns.length; i++) {
        if ((spelling & bit(i)) != 0 && request[columns[i]] instanceof String id) {
          spelled[columns[i]] = StringUtils.removeEnd(id, ".0");
        }
      }
      all.add(spelled);
    }
    return all;
  }

  /** Returns the number of the spelling that counts, given the result of each. */
  int choose(List<RequestRows.Row> results) {
    int chosen = count - 1;
    for (int spelling = 0; spelling < count; spelling++) {
      for (int i = 0; i < bitsOfLookups.length; i++) {
        Found found = results.get(spelling).found()[i];
        if (found == Found.ROW || found == Found.AT_OTHER_TIMES) {
          chosen &= spelling | ~bitsOfLookups[i];
        }
      }
    }
    return chosen;
  }

  private static int bit(int column) {
    return 1 << Math.min(column, MAX_BITS - 1);
  }
}
