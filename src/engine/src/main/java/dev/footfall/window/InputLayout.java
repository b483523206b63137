package dev.footfall.window;

import dev.footfall.feature.Branch;
import dev.footfall.feature.View;
import java.util.BitSet;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Says what the elements of one branch's {@link AggregateInput} mean, so that an input which was
 * saved can be read after an upgrade. Its JSON is part of the savepoint format.
 *
 * @param inputs the number of elements before the keys of the inner groups
 * @param terms the index of each term's element, by the fingerprints of its measure and itself
 */
public record InputLayout(String view, int inputs, Map<String, Integer> terms) {

  public static InputLayout of(View view, Branch branch) {
    Inputs distinct = Inputs.of(view);
    Map<String, Integer> terms = new TreeMap<>();
    branch
        .terms()
        .forEach(
            (measure, term) ->
                terms.put(name(view, measure, term), distinct.ofMeasure().get(measure)));
    return new InputLayout(view.name(), distinct.examples().size(), terms);
  }

  /** Returns this layout without the terms that the view no longer has. */
  public InputLayout keptIn(View now) {
    Map<String, Integer> kept = new TreeMap<>(terms);
    kept.keySet().retainAll(measuresByTerm(now).keySet());
    return new InputLayout(view, inputs, kept);
  }

  /** Returns a converter to the view's present layout. The view must have all of these terms. */
  public Converter to(View now) {
    Inputs distinct = Inputs.of(now);
    BitSet measures = new BitSet();
    Map<Integer, Integer> sources = new TreeMap<>();
    measuresByTerm(now)
        .forEach(
            (term, measure) -> {
              Integer source = terms.get(term);
              if (source != null) {
                measures.set(measure);
                sources.put(distinct.ofMeasure().get(measure), source);
              }
            });
    return new Converter(measures, sources, inputs, distinct.examples().size());
  }

  /**
   * Converts saved inputs.
   *
   * @param measures the indexes of the measures that have counted such an input
   * @param sources the old index of each element, by its new one
   */
  public record Converter(
      BitSet measures, Map<Integer, Integer> sources, int oldInputs, int newInputs) {

    public AggregateInput convert(AggregateInput saved) {
      int groupKeys = saved.inputs().length - oldInputs;
      byte[] @Nullable [] elements = new byte[newInputs + groupKeys][];
      sources.forEach((target, source) -> elements[target] = saved.inputs()[source]);
      System.arraycopy(saved.inputs(), oldInputs, elements, newInputs, groupKeys);
      return new AggregateInput(saved.key(), saved.time(), elements);
    }
  }

  private static Map<String, Integer> measuresByTerm(View view) {
    Map<String, Integer> measures = new TreeMap<>();
    for (Branch branch : view.branches()) {
      branch.terms().forEach((measure, term) -> measures.put(name(view, measure, term), measure));
    }
    return measures;
  }

  private static String name(View view, int measure, Branch.Term term) {
    return view.measures().get(measure).fingerprint() + " " + term.fingerprint();
  }
}
