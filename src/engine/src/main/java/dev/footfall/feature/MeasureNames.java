package dev.footfall.feature;

import dev.footfall.schema.Manifest;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Names the state of a view's measures. A measure takes over earlier state that counts exactly its
 * terms, or else the most of them, so that a new branch costs only that branch's fill. State that
 * counts any other term is of no use.
 */
final class MeasureNames {
  private MeasureNames() {}

  /** Returns a name for each list of terms. */
  static List<String> assign(List<List<String>> measures, Optional<Manifest.ViewManifest> earlier) {
    Map<String, List<String>> unclaimed = new TreeMap<>();
    earlier.ifPresent(
        view -> view.measures().forEach(name -> unclaimed.put(name, view.termsOf(name))));
    Set<String> taken = new HashSet<>(unclaimed.keySet());
    Map<Integer, String> names = new TreeMap<>();
    for (boolean exact : new boolean[] {true, false}) {
      for (int i = 0; i < measures.size(); i++) {
        List<String> terms = measures.get(i);
        Optional<String> kept =
            unclaimed.entrySet().stream()
                .filter(
                    state ->
                        exact
                            ? terms.equals(state.getValue())
                            : terms.containsAll(state.getValue()))
                .max(Comparator.comparingInt(state -> state.getValue().size()))
                .map(Map.Entry::getKey);
        if (kept.isPresent() && names.putIfAbsent(i, kept.get()) == null) {
          unclaimed.remove(kept.get());
        }
      }
    }
    for (int i = 0; i < measures.size(); i++) {
      List<String> terms = measures.get(i);
      names.computeIfAbsent(i, unused -> unusedName(terms, taken));
    }
    return List.copyOf(names.values());
  }

  private static String unusedName(List<String> terms, Set<String> taken) {
    String name = terms.size() == 1 ? terms.get(0) : StateRenamer.hash(terms.toString());
    while (!taken.add(name)) {
      name = StateRenamer.hash(name);
    }
    return name;
  }
}
