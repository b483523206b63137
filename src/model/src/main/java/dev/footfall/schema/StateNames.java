package dev.footfall.schema;

import java.io.Serializable;
import java.util.Collection;
import java.util.Collections;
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
 * @param tables how many ids the pipeline has given to event tables
 */
public record StateNames(
    Map<String, String> baseline,
    Map<String, Integer> rebuilds,
    Map<String, String> inherited,
    int tables)
    implements Serializable {
  public static final StateNames NONE = new StateNames(Map.of(), Map.of(), Map.of(), 0);

  public static final String FUNCTION = "function ";

  /**
   * Returns the state names of a new pipeline.
   *
   * @param tables the event tables, by id
   * @param functions a hash of the code of each declared function, by class name
   */
  public static StateNames initial(Map<Integer, EventTable> tables, Map<String, String> functions) {
    Map<String, String> all = new TreeMap<>();
    functions.forEach((type, hash) -> all.put(FUNCTION + type, hash));
    tables.forEach(
        (id, table) -> {
          all.put(key(id, EventTable.EVENT_ID), table.identifier(EventTable.EVENT_ID));
          parsing(table).forEach((option, value) -> all.put(key(id, option), value));
        });
    return new StateNames(all, Map.of(), Map.of(), Collections.max(tables.keySet()) + 1);
  }

  /** Returns the options that affect the table's values, sorted, and with their defaults. */
  public static Map<String, String> parsing(EventTable table) {
    // With no separator stated, every accepted number is read as it would be with a point.
    Map<String, String> options =
        new TreeMap<>(
            Map.of(
                EventTable.TIME_FORMAT,
                "",
                EventTable.NULL_LITERAL,
                "",
                EventTable.DECIMAL_SEPARATOR,
                "."));
    if (table.format().changeLog()) {
      options.put(EventTable.DATABASE_ZONE, "");
    }
    options.replaceAll(table.options()::getOrDefault);
    return options;
  }

  /** Returns the key in the baseline of something that each table has. */
  public static String key(int table, String property) {
    return table == 0 ? property : table + " " + property;
  }

  public StateNames rebuilding(Collection<String> views) {
    Map<String, Integer> more = new TreeMap<>(rebuilds);
    views.forEach(view -> more.merge(view, 1, Integer::sum));
    return new StateNames(baseline, more, inherited, tables);
  }

  public StateNames inheriting(Map<String, String> fingerprints) {
    return new StateNames(baseline, rebuilds, new TreeMap<>(fingerprints), tables);
  }
}
