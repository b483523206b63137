package dev.footfall.stats;

import dev.footfall.schema.Column;
import dev.footfall.schema.ViewKey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some rows of a view, each of which was as likely to be chosen as any other.
 *
 * @param userColumn the index of the user in the rows' keys, or -1
 */
record RowSample(Subject subject, Instant at, List<Row> rows, Reach reach, int userColumn) {
  /** What the rows were chosen from. */
  enum Reach {
    ALL_ROWS,
    /** All the rows of some values of the first key column. */
    SOME_SALTS,
    /** Rows of which most share one value of the first key column. They stand for no others. */
    LOPSIDED
  }

  /** Stands in a row for a value that is not known, and is therefore not a NULL. */
  enum Unknown {
    UNREADABLE,
    NOT_WRITTEN
  }

  /** A key, and for each feature what its {@link Scale} measures, or an {@link Unknown}. */
  @SuppressWarnings("ArrayRecordComponent")
  record Row(List<String> key, @Nullable Object[] values) {}

  FeatureSample feature(Column feature) {
    int index = subject.view().features().indexOf(feature);
    List<FeatureSample.Observation> observations = new ArrayList<>(rows.size());
    int unreadable = 0;
    for (Row row : rows) {
      Object value = row.values()[index];
      if (value == Unknown.UNREADABLE) {
        unreadable++;
      } else if (value != Unknown.NOT_WRITTEN) {
        String owner = userColumn < 0 ? ViewKey.of(row.key().toArray()) : row.key().get(userColumn);
        String cluster = reach == Reach.ALL_ROWS ? owner : row.key().get(0);
        observations.add(new FeatureSample.Observation(cluster, owner, value));
      }
    }
    return new FeatureSample(Scale.of(feature.type()), observations, unreadable);
  }
}
