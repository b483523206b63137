package dev.footfall.pipeline.intake;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.footfall.event.Position;
import dev.footfall.feature.View;
import dev.footfall.store.KeyRange;
import java.util.BitSet;
import java.util.Map;
import java.util.Set;

/** A range of rows that a job has yet to read. Its JSON is part of the savepoint format. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
  @JsonSubTypes.Type(value = FillPart.Rows.class, name = "rows"),
  @JsonSubTypes.Type(value = FillPart.Events.class, name = "events")
})
sealed interface FillPart {
  KeyRange range();

  FillPart over(KeyRange rest);

  /**
   * Rows of a view.
   *
   * @param orphans whether they may be those of an earlier job, to be deleted unless this one has
   *     their keys; if not, the view's features have changed
   */
  record Rows(String view, boolean orphans, KeyRange range) implements FillPart {
    @Override
    public FillPart over(KeyRange rest) {
      return new Rows(view, orphans, rest);
    }
  }

  /**
   * Stored events.
   *
   * @param measures by view, the fingerprints of the measures that they fill
   * @param cut by partition, the first offset that those measures get from the topic instead
   * @param unseen whether the job has never met these events, and so does not know their ids
   */
  record Events(
      Map<String, Set<String>> measures, Map<Integer, Long> cut, boolean unseen, KeyRange range)
      implements FillPart {
    @Override
    public FillPart over(KeyRange rest) {
      return new Events(measures, cut, unseen, rest);
    }

    boolean supplies(Position position) {
      return position.offset() < cut.getOrDefault(position.partition(), 0L);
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
