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

/** Applies a pipeline's {@link StateNames} to the fingerprints of compiled definitions. */
final class StateRenamer {
  private final StateNames names;

  StateRenamer(StateNames names) {
    this.names = names;
  }

  /** The definitions as those of the pipeline that has these names. */
  Definitions apply(Definitions definitions) {
    Map<String, String> now =
        StateNames.beginning(definitions.events(), definitions.functions()).baseline();
    Map<String, String> first = new TreeMap<>(now);
    first.putAll(names.baseline());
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
        new StateNames(first, names.rebuilds()));
  }

  private View rename(View view, EventTable table, Map<String, String> changed) {
    List<String> ofMeasure =
        view.measures().stream()
            .map(
                measure ->
                    (names.rebuilds().containsKey(view.name())
                            ? "rebuild " + names.rebuilds().get(view.name())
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
                                        key.startsWith(StateNames.FUNCTION)
                                            && feature.value().canonical().contains(call(key))))))
            .toList();
    return new View(view.name(), view.keys(), view.where(), measures, features);
  }

  private static boolean bearsOn(String key, View view, Measure measure, EventTable table) {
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

  /** How a canonical text spells a call of the function. */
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
