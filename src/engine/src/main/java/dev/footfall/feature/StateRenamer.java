package dev.footfall.feature;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.footfall.schema.EventTable;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.StateNames;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Gives definitions the fingerprints that they have in a pipeline. A term or a feature gets a
 * suffix for each thing that affects it and that its meaning does not cover: a table other than the
 * pipeline's first, or a difference from the pipeline's {@link StateNames}. State under a new
 * fingerprint is filled again.
 */
final class StateRenamer {
  private final Definitions definitions;
  private final Manifest earlier;
  private final List<Integer> ids;
  private final StateNames names;
  private final Map<String, String> changed;

  StateRenamer(Definitions definitions, Manifest earlier) {
    this.definitions = definitions;
    this.earlier = earlier;
    ids = TableIds.assign(definitions.tables(), earlier);
    Map<Integer, EventTable> byId = new HashMap<>();
    for (int i = 0; i < ids.size(); i++) {
      byId.put(ids.get(i), definitions.tables().get(i));
    }
    StateNames current = StateNames.initial(byId, definitions.functions());
    Map<String, String> first = new TreeMap<>(current.baseline());
    first.putAll(earlier.names().baseline());
    changed = new TreeMap<>(current.baseline());
    changed.entrySet().removeAll(first.entrySet());
    names =
        new StateNames(
            first,
            earlier.names().rebuilds(),
            earlier.names().inherited(),
            Math.max(current.tables(), earlier.names().tables()));
  }

  Definitions apply() {
    return new Definitions(
        definitions.source(),
        definitions.pipeline(),
        definitions.tables(),
        ids,
        definitions.views().stream().map(this::rename).toList(),
        definitions.requestViews(),
        definitions.models(),
        definitions.warnings(),
        definitions.functions(),
        names);
  }

  private View rename(View view) {
    Map<Integer, List<String>> ofMeasure = new HashMap<>();
    List<Branch> branches =
        view.branches().stream().map(branch -> rename(view, branch, ofMeasure)).toList();
    View withTerms = view.with(branches, view.measures(), view.features());
    List<String> stateNames =
        MeasureNames.assign(
            IntStream.range(0, view.measures().size()).mapToObj(withTerms::terms).toList(),
            earlier.view(view.name()));
    List<Measure> measures = new ArrayList<>();
    for (Measure measure : view.measures()) {
      measures.add(new Measure(measure.call(), measure.window(), stateNames.get(measures.size())));
    }
    return view.with(
        branches,
        measures,
        view.features().stream().map(feature -> rename(view, feature, ofMeasure)).toList());
  }

  /** Renames a branch's terms, and adds each one's differences to those of its measure. */
  private Branch rename(View view, Branch branch, Map<Integer, List<String>> ofMeasure) {
    Map<Integer, Branch.Term> terms = new HashMap<>();
    branch
        .terms()
        .forEach(
            (measure, term) -> {
              List<String> ofOthers =
                  ofMeasure.computeIfAbsent(measure, unused -> new ArrayList<>());
              String differences = differences(view, branch, term);
              // Two branches may count the same events in the same way.
              long twins =
                  view.branchesOf(branch.table()).stream()
                      .takeWhile(other -> !isSame(other, branch))
                      .flatMap(other -> Stream.ofNullable(other.terms().get(measure)))
                      .filter(other -> other.meaning().equals(term.meaning()))
                      .count();
              ofOthers.add(differences);
              String meaning = names.inherited().getOrDefault(term.meaning(), term.meaning());
              terms.put(
                  measure,
                  new Branch.Term(
                      term.arguments(),
                      term.filter(),
                      term.meaning(),
                      name(meaning, differences + (twins == 0 ? "" : "twin " + twins))));
            });
    return branch.withTerms(terms);
  }

  @SuppressWarnings("ReferenceEquality") // Equal branches are still two branches.
  private static boolean isSame(Branch one, Branch other) {
    return one == other;
  }

  /**
   * Each difference stays with its measure, because a branch may move from one to another. Measures
   * of one meaning stay in the feature's order.
   */
  private Feature rename(View view, Feature feature, Map<Integer, List<String>> ofMeasure) {
    List<String> byMeasure =
        feature.measures().stream()
            .sorted(Comparator.comparing(measure -> meanings(view, measure)))
            .map(
                measure ->
                    ofMeasure.getOrDefault(measure, List.of()).stream().sorted().collect(joining()))
            .toList();
    String differences =
        (byMeasure.stream().allMatch(String::isEmpty) ? "" : String.join("\n", byMeasure))
            + differences(
                key ->
                    key.startsWith(StateNames.FUNCTION)
                        && Stream.concat(
                                Stream.of(feature.value()), Stream.ofNullable(view.having()))
                            .anyMatch(expression -> expression.canonical().contains(call(key))));
    return new Feature(
        feature.qualifier(),
        feature.value(),
        feature.measures(),
        feature.aggregates(),
        feature.sql(),
        name(feature.fingerprint(), differences));
  }

  private static String meanings(View view, int measure) {
    return view.branches().stream()
        .flatMap(branch -> Stream.ofNullable(branch.terms().get(measure)))
        .map(Branch.Term::meaning)
        .sorted()
        .collect(joining(" "));
  }

  private String differences(View view, Branch branch, Branch.Term term) {
    EventTable table = definitions.table(branch.table());
    int id = ids.get(definitions.indexOf(branch.table()));
    Integer rebuilds = names.rebuilds().get(view.name());
    return (rebuilds == null ? "" : "rebuild " + rebuilds)
        + differences(key -> affects(key, id, table, branch, term))
        + (id == 0 ? "" : "table " + id + " " + term.meaning());
  }

  private static boolean affects(
      String key, int id, EventTable table, Branch branch, Branch.Term term) {
    if (key.startsWith(StateNames.FUNCTION)) {
      return branch.mentions(term, call(key))
          || table.identifier(EventTable.EVENT_ID).contains(call(key));
    } else if (key.equals(StateNames.key(id, EventTable.DECIMAL_SEPARATOR))) {
      return table.fields().stream()
          .anyMatch(field -> field.holds(ValueType::numeric) && branch.reads(term, field));
    }
    return key.equals(StateNames.key(id, key.replaceFirst("^\\d+ ", "")));
  }

  /** Returns the text with which a canonical text refers to the function. */
  private static String call(String key) {
    return "class'" + key.substring(StateNames.FUNCTION.length()) + "'";
  }

  private String differences(Predicate<String> relevant) {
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

  static String hash(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString().replace("-", "");
  }
}
