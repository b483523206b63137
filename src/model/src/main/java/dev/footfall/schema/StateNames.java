package dev.footfall.schema;

import java.io.Serializable;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;

/**
 * Gives a measure's state a new name when its meaning changes in a way that its fingerprint cannot
 * show: a table option, the event id, a function's code, or a request to rebuild its view. The job
 * then fills it anew. Fingerprints of released savepoints must not change, so each of these counts
 * only by how it differs from the pipeline's first. It is stored as JSON, with the {@link
 * Manifest}.
 *
 * @param baseline each such thing as the pipeline first had it
 * @param rebuilds by view, how often it has been rebuilt on request
 */
public record StateNames(Map<String, String> baseline, Map<String, Integer> rebuilds)
    implements Serializable {
  public static final StateNames NONE = new StateNames(Map.of(), Map.of());

  public static final String FUNCTION = "function ";

  /**
   * Those of a pipeline that begins with this table, and these hashes of its functions by class.
   */
  public static StateNames beginning(EventTable table, Map<String, String> functions) {
    Map<String, String> all = new TreeMap<>();
    functions.forEach((type, hash) -> all.put(FUNCTION + type, hash));
    all.put(EventTable.EVENT_ID, table.identifier(EventTable.EVENT_ID));
    all.put(EventTable.TIME_FORMAT, table.options().getOrDefault(EventTable.TIME_FORMAT, ""));
    all.put(EventTable.NULL_LITERAL, table.options().getOrDefault(EventTable.NULL_LITERAL, ""));
    // With no separator stated, whatever is accepted is read as with a point.
    all.put(
        EventTable.DECIMAL_SEPARATOR,
        table.options().getOrDefault(EventTable.DECIMAL_SEPARATOR, "."));
    return new StateNames(all, Map.of());
  }

  public StateNames rebuilding(Collection<String> views) {
    Map<String, Integer> more = new TreeMap<>(rebuilds);
    views.forEach(view -> more.merge(view, 1, Integer::sum));
    return new StateNames(baseline, more);
  }
}
