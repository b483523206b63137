package dev.footfall.feature;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.footfall.schema.EventTable;
import dev.footfall.schema.StateNames;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * Adds a suffix to the fingerprints of the measures and features that are affected by a difference
 * from a pipeline's {@link StateNames}, so that their state is filled again.
 */
final class StateRenamer {
  private final StateNames names;

  StateRenamer(StateNames names) {
    this.names = names;
  }

  /** Returns the definitions with the fingerprints that they have in this pipeline. */
  Definitions apply(Definitions definitions) {
    Map<String, String> current =
        StateNames.initial(definitions.events(), definitions.functions()).baseline();
    Map<String, String> first = new TreeMap<>(current);
    first.putAll(names.baseline());
    Map<String, String> changed = new TreeMap<>(current);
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
        new StateNames(first, names.rebuilds(), names.inherited()));
  }

  private View rename(View view, EventTable table, Map<String, String> changed) {
    List<String> ofMeasure =
        view.measures().stream()
            .map(
                measure ->
                    (names.rebuilds().containsKey(view.name())
                            ? "rebuild " + names.rebuilds().get(view.name())
                            : "")
                        + differences(changed, key -> affects(key, view, measure, table)))
            .toList();
    List<Measure> measures = new ArrayList<>();
    for (Measure measure : view.measures()) {
      measures.add(
          new Measure(
              measure.call(),
              measure.arguments(),
              measure.filter(),
              measure.window(),
              name(
                  names.inherited().getOrDefault(measure.fingerprint(), measure.fingerprint()),
                  ofMeasure.get(measures.size()))));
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
                                        key.startsWith(StateNames.FUNCTION)
                                            && feature.value().canonical().contains(call(key))))))
            .toList();
    return new View(view.name(), view.keys(), view.where(), view.clauses(), measures, features);
  }

  private static boolean affects(String key, View view, Measure measure, EventTable table) {
    if (key.startsWith(StateNames.FUNCTION)) {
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

  /** Returns the text with which a canonical text refers to the function. */
  private static String call(String key) {
    return "class'" + key.substring(StateNames.FUNCTION.length()) + "'";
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
