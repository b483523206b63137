package dev.footfall.feature;

import dev.footfall.schema.Column;
import dev.footfall.schema.Expression;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.ViewSchema;
import dev.footfall.time.TimeWindow;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A {@code GROUP BY} query over event tables, whose result is kept as one row for each key.
 *
 * @param keys the scalar key columns, in GROUP BY order and named as in the SELECT list
 * @param clauses the key and the WHERE, for people to read
 * @param measures the measures, of which no two have the same fingerprint
 */
public record View(
    String name,
    List<Column> keys,
    Clauses clauses,
    List<Branch> branches,
    List<Measure> measures,
    List<Feature> features)
    implements Serializable {
  /**
   * A view's clauses as SQL, with its temporary views inlined down to the table or the UNION ALL.
   *
   * @param where the whole WHERE, including its time bounds
   */
  public record Clauses(String groupBy, @Nullable String where) implements Serializable {}

  public View {
    keys = List.copyOf(keys);
    branches = List.copyOf(branches);
    measures = List.copyOf(measures);
    features = List.copyOf(features);
  }

  public ViewSchema schema() {
    return new ViewSchema(name, keys, features.stream().map(Feature::column).toList());
  }

  /** Returns the windows of the feature's measures, each once. */
  public List<TimeWindow> windows(Feature feature) {
    return feature.measures().stream()
        .map(index -> measures.get(index).window())
        .distinct()
        .toList();
  }

  /** Returns the names of the tables that the view reads, each once. */
  public List<String> tables() {
    return branches.stream().map(Branch::table).distinct().toList();
  }

  public List<Branch> branchesOf(String table) {
    return branches.stream().filter(branch -> branch.table().equals(table)).toList();
  }

  /** Whether the table's events can count in the measure at this index. */
  public boolean feeds(String table, int measure) {
    return branchesOf(table).stream().anyMatch(branch -> branch.terms().containsKey(measure));
  }

  /** Returns the fingerprints of the measure's terms, which differ from one another. */
  public List<String> terms(int measure) {
    return branches.stream()
        .flatMap(branch -> Stream.ofNullable(branch.terms().get(measure)))
        .map(Branch.Term::fingerprint)
        .sorted()
        .toList();
  }

  /** This view's part of the {@link Manifest}. */
  public Manifest.ViewManifest manifest() {
    List<List<String>> keyTexts =
        branches.stream()
            .map(branch -> branch.keys().stream().map(Expression::canonical).toList())
            .distinct()
            .toList();
    Map<String, List<String>> terms = new TreeMap<>();
    for (int i = 0; i < measures.size(); i++) {
      terms.put(measures.get(i).fingerprint(), terms(i));
    }
    terms.entrySet().removeIf(entry -> entry.getValue().equals(List.of(entry.getKey())));
    return new Manifest.ViewManifest(
        name,
        keyTexts.get(0),
        keyTexts.subList(1, keyTexts.size()),
        features.stream().map(this::manifestOf).toList(),
        terms);
  }

  private Manifest.FeatureManifest manifestOf(Feature feature) {
    return new Manifest.FeatureManifest(
        feature.qualifier(),
        feature.fingerprint(),
        feature.measures().stream().map(index -> measures.get(index).fingerprint()).toList());
  }
}
