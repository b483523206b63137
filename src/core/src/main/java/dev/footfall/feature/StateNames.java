package dev.footfall.feature;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.footfall.value.ValueType;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * Gives a measure's state a new name when its meaning changes in a way that its fingerprint cannot
 * show: a table option, the event id, a function's code, or a request to rebuild its view. The job
 * then fills it anew. Fingerprints of released savepoints must not change, so each of these counts
 * only by how it differs from the pipeline's first. It is stored as JSON, with the {@link Outline}.
 *
 * @param baseline each such thing as the pipeline first had it
 * @param rebuilds by view, how often it has been rebuilt on request
 */
public record StateNames(Map<String, String> baseline, Map<String, Integer> rebuilds)
    implements Serializable {
  public static final StateNames NONE = new StateNames(Map.of(), Map.of());

  private static final String FUNCTION = "function ";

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

  /** The definitions as those of the pipeline that has these names. */
  Definitions apply(Definitions definitions) {
    Map<String, String> now = beginning(definitions.events(), definitions.functions()).baseline();
    Map<String, String> first = new TreeMap<>(now);
    first.putAll(baseline);
    Map<String, String> changed = new TreeMap<>(now);
    changed.entrySet().removeAll(first.entrySet());
    return new Definitions(
        definitions.source(),
        definitions.pipeline(),
        definitions.events(),
        definitions.views().stream()
            .map(view -> rename(view, definitions.events(), changed))
            .toList(),
        definitions.models(),
        definitions.warnings(),
        definitions.functions(),
        new StateNames(first, rebuilds));
  }

  private View rename(View view, EventTable table, Map<String, String> changed) {
    List<String> ofMeasure =
        view.measures().stream()
            .map(
                measure ->
                    (rebuilds.containsKey(view.name())
                            ? "rebuild " + rebuilds.get(view.name())
                            : "")
                        + differences(changed, key -> bearsOn(key, view, measure, table)))
            .toList();
    List<Measure> measures = new ArrayList<>();
    for (Measure measure : view.measures()) {
      measures.add(
          new Measure(
              measure.call(),
              measure.arguments(),
              measure.filter(),
              measure.window(),
              name(measure.fingerprint(), ofMeasure.get(measures.size()))));
    }
    List<Feature> features =
        view.features().stream()
            .map(
                feature ->
                    new Feature(
                        feature.qualifier(),
                        feature.value(),
                        feature.measures(),
                        feature.sql(),
                        name(
                            feature.fingerprint(),
                            feature.measures().stream()
                                    .map(ofMeasure::get)
                                    .sorted()
                                    .collect(joining())
                                + differences(
                                    changed,
                                    key ->
                                        key.startsWith(FUNCTION)
                                            && feature.value().canonical().contains(call(key))))))
            .toList();
    return new View(view.name(), view.keys(), view.where(), measures, features);
  }

  private static boolean bearsOn(String key, View view, Measure measure, EventTable table) {
    if (key.startsWith(FUNCTION)) {
      return view.mentions(measure, call(key))
          || table.identifier(EventTable.EVENT_ID).contains(call(key));
    }
    return switch (key) {
      case EventTable.DECIMAL_SEPARATOR ->
          table.fields().stream()
              .anyMatch(field -> field.holds(ValueType::numeric) && view.reads(measure, field));
      default -> true;
    };
  }

  /** How a canonical text spells a call of the function. */
  private static String call(String key) {
    return "class'" + key.substring(FUNCTION.length()) + "'";
  }

  private static String differences(Map<String, String> changed, Predicate<String> relevant) {
    return changed.entrySet().stream()
        .filter(entry -> relevant.test(entry.getKey()))
        .map(entry -> entry + "\0")
        .collect(joining());
  }

  /** A fingerprint is hex, so whatever follows a dash is from an earlier renaming. */
  private static String name(String fingerprint, String differences) {
    String plain = fingerprint.replaceFirst("-.*", "");
    return differences.isEmpty()
        ? plain
        : plain
            + "-"
            + Long.toHexString(
                UUID.nameUUIDFromBytes(differences.getBytes(UTF_8)).getLeastSignificantBits());
  }
}
