package dev.footfall.schema;

import java.io.Serializable;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;

/**
 * Tracks the changes to a measure's meaning that its fingerprint does not cover: a table option,
 * the event id, a function's code, or a request to rebuild the view. After such a change, the
 * measure's state gets a new name, so the job fills it again.
 *
 * <p>The fingerprints in released savepoints must not change. A name therefore depends only on how
 * these things differ from when the pipeline started. This record is stored as JSON with the {@link
 * Manifest}.
 *
 * @param baseline the first value that the pipeline had for each option, the event id and each
 *     function
 * @param rebuilds how often each view has been rebuilt on request
 * @param inherited for the measures that keep state which an uncorrected function of savepoint
 *     format 1 built, the fingerprint that they had then, by their present one
 */
public record StateNames(
    Map<String, String> baseline, Map<String, Integer> rebuilds, Map<String, String> inherited)
    implements Serializable {
  public static final StateNames NONE = new StateNames(Map.of(), Map.of(), Map.of());

  public static final String FUNCTION = "function ";

  /**
   * Returns the state names of a new pipeline.
   *
   * @param functions a hash of the code of each declared function, by class name
   */
  public static StateNames initial(EventTable table, Map<String, String> functions) {
    Map<String, String> all = new TreeMap<>();
    functions.forEach((type, hash) -> all.put(FUNCTION + type, hash));
    all.put(EventTable.EVENT_ID, table.identifier(EventTable.EVENT_ID));
    all.put(EventTable.TIME_FORMAT, table.options().getOrDefault(EventTable.TIME_FORMAT, ""));
    all.put(EventTable.NULL_LITERAL, table.options().getOrDefault(EventTable.NULL_LITERAL, ""));
    // With no separator stated, every accepted number is read as it would be with a point.
    all.put(
        EventTable.DECIMAL_SEPARATOR,
        table.options().getOrDefault(EventTable.DECIMAL_SEPARATOR, "."));
    return new StateNames(all, Map.of(), Map.of());
  }

  public StateNames rebuilding(Collection<String> views) {
    Map<String, Integer> more = new TreeMap<>(rebuilds);
    views.forEach(view -> more.merge(view, 1, Integer::sum));
    return new StateNames(baseline, more, inherited);
  }

  public StateNames inheriting(Map<String, String> fingerprints) {
    return new StateNames(baseline, rebuilds, new TreeMap<>(fingerprints));
  }
}
