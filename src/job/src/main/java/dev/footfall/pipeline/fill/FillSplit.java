package dev.footfall.pipeline.fill;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.footfall.feature.Branch;
import dev.footfall.feature.View;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.meta.HistoryExtent;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A range of HBase rows that a fill has yet to read. Its JSON is part of the savepoint format. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
  @JsonSubTypes.Type(value = FillSplit.Rows.class, name = "rows"),
  @JsonSubTypes.Type(value = FillSplit.Events.class, name = "events"),
  @JsonSubTypes.Type(value = FillSplit.Versions.class, name = "versions")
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
   * A range of a keyed table's stored versions, for the state of the joins that read it.
   *
   * @param table the table's id
   */
  record Versions(int table, HistoryExtent extent, KeyRange range) implements FillSplit {
    @Override
    public FillSplit withRange(KeyRange rest) {
      return new Versions(table, extent, rest);
    }
  }

  /**
   * A range of stored events, or of the stored versions of keyed tables, but never both.
   *
   * @param tables what to do with each table's events
   * @param fill an id that distinguishes this fill from earlier fills of the same measures
   * @param replacing whether it builds its measures' state from nothing
   */
  record Events(List<TablePart> tables, long fill, boolean replacing, KeyRange range)
      implements FillSplit {
    @Override
    public FillSplit withRange(KeyRange rest) {
      return new Events(tables, fill, replacing, rest);
    }

    Events withTables(List<TablePart> others) {
      return new Events(others, fill, replacing, range);
    }
  }

  /**
   * One event table's share of a split.
   *
   * @param table the table's id
   * @param terms the {@linkplain #key keys} of the terms to fill, by view
   * @param extent the part of the history that those terms do not get from the topic
   * @param held the part of the extent that the terms have already counted
   * @param heldAt the wall time at which the terms had counted {@code held}
   */
  record TablePart(
      int table,
      Map<String, Set<String>> terms,
      HistoryExtent extent,
      HistoryExtent held,
      long heldAt) {
    /** Returns what identifies a term in its view, where several measures may have the same one. */
    static String key(String measure, String term) {
      return measure.equals(term) ? term : measure + " " + term;
    }

    TablePart withTerms(Map<String, Set<String>> others) {
      return new TablePart(table, others, extent, held, heldAt);
    }

    /**
     * Returns whether it adds to terms that have counted events already, as after a later backfill.
     */
    boolean adds() {
      return !held.equals(HistoryExtent.NONE);
    }

    /** Returns the indexes of the measures that it fills from one of a view's branches. */
    BitSet measureIndexes(View view, Branch branch) {
      Set<String> filled = terms.getOrDefault(view.name(), Set.of());
      BitSet indexes = new BitSet();
      branch
          .terms()
          .forEach(
              (index, term) ->
                  indexes.set(
                      index,
                      filled.contains(
                          key(view.measures().get(index).fingerprint(), term.fingerprint()))));
      return indexes;
    }

    /** Returns the indexes of the view's measures that it fills from any branch. */
    BitSet measureIndexes(View view) {
      BitSet indexes = new BitSet();
      view.branches().forEach(branch -> indexes.or(measureIndexes(view, branch)));
      return indexes;
    }
  }
}
