package dev.footfall.pipeline.fill;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.footfall.feature.View;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.meta.HistoryExtent;
import java.util.BitSet;
import java.util.Map;
import java.util.Set;

/** A range of HBase rows that a fill has yet to read. Its JSON is part of the savepoint format. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
  @JsonSubTypes.Type(value = FillSplit.Rows.class, name = "rows"),
  @JsonSubTypes.Type(value = FillSplit.Events.class, name = "events")
})
sealed interface FillSplit {
  KeyRange range();

  FillSplit withRange(KeyRange rest);

  /**
   * A range of a view's rows.
   *
   * @param orphans if true, the rows may be an earlier job's, and those whose keys have no state
   *     are deleted. If false, the view's features have changed, and the rows are written again.
   */
  record Rows(String view, boolean orphans, KeyRange range) implements FillSplit {
    @Override
    public FillSplit withRange(KeyRange rest) {
      return new Rows(view, orphans, rest);
    }
  }

  /**
   * A range of stored events.
   *
   * @param measures the fingerprints of the measures to fill, by view
   * @param extent the part of the history that those measures do not get from the topic
   * @param held the part of the extent that the measures have already counted
   * @param heldAt the wall time at which the measures had counted {@code held}
   * @param fill an id that distinguishes this fill from earlier fills of the same measures
   */
  record Events(
      Map<String, Set<String>> measures,
      HistoryExtent extent,
      HistoryExtent held,
      long heldAt,
      long fill,
      KeyRange range)
      implements FillSplit {
    @Override
    public FillSplit withRange(KeyRange rest) {
      return new Events(measures, extent, held, heldAt, fill, rest);
    }

    Events withMeasures(Map<String, Set<String>> others) {
      return new Events(others, extent, held, heldAt, fill, range);
    }

    /**
     * Returns whether the split adds to measures that already have state, as after a later
     * backfill.
     */
    boolean adds() {
      return !held.equals(HistoryExtent.NONE);
    }

    /** Returns the indexes of the view's measures that this split fills. */
    BitSet measureIndexes(View view) {
      Set<String> filled = measures.getOrDefault(view.name(), Set.of());
      BitSet indexes = new BitSet();
      for (int i = 0; i < view.measures().size(); i++) {
        indexes.set(i, filled.contains(view.measures().get(i).fingerprint()));
      }
      return indexes;
    }
  }
}
