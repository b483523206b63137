package dev.footfall.pipeline.fill;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.footfall.feature.View;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.meta.HistoryExtent;
import java.util.BitSet;
import java.util.Map;
import java.util.Set;

/** A range of rows that a job has yet to read. Its JSON is part of the savepoint format. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
  @JsonSubTypes.Type(value = FillSplit.Rows.class, name = "rows"),
  @JsonSubTypes.Type(value = FillSplit.Events.class, name = "events")
})
sealed interface FillSplit {
  KeyRange range();

  FillSplit over(KeyRange rest);

  /**
   * Rows of a view.
   *
   * @param orphans whether they may be those of an earlier job, to be deleted unless this one has
   *     their keys; if not, the view's features have changed
   */
  record Rows(String view, boolean orphans, KeyRange range) implements FillSplit {
    @Override
    public FillSplit over(KeyRange rest) {
      return new Rows(view, orphans, rest);
    }
  }

  /**
   * Stored events.
   *
   * @param measures by view, the fingerprints of the measures that they fill
   * @param extent the part of history that those measures do not get from the topic
   * @param held the part of that which they have counted already
   * @param heldAt the wall time at which they had
   * @param fill tells this fill from an earlier one of the same measures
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
    public FillSplit over(KeyRange rest) {
      return new Events(measures, extent, held, heldAt, fill, rest);
    }

    Events of(Map<String, Set<String>> others) {
      return new Events(others, extent, held, heldAt, fill, range);
    }

    /** Whether it adds to measures that have state, as a later backfill does. */
    boolean adds() {
      return !held.equals(HistoryExtent.NONE);
    }

    /** The places of the view's measures that this part fills. */
    BitSet places(View view) {
      Set<String> filled = measures.getOrDefault(view.name(), Set.of());
      BitSet places = new BitSet();
      for (int i = 0; i < view.measures().size(); i++) {
        places.set(i, filled.contains(view.measures().get(i).fingerprint()));
      }
      return places;
    }
  }
}
