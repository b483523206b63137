package dev.footfall.feature;

import dev.footfall.aggregate.AggregateCall;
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
 * @param having what the group row must meet for its key to have a row
 */
public record View(
    String name,
    List<Column> keys,
    Clauses clauses,
    List<Branch> branches,
    List<Measure> measures,
    Nesting nesting,
    @Nullable Expression having,
    List<Feature> features)
    implements Serializable {
  /**
   * A view's clauses as SQL, with its temporary views inlined down to the table or the UNION ALL.
   *
   * @param where the whole WHERE, including its time bounds
   * @param inner the clauses between the WHERE and the last GROUP BY, each with its keyword
   */
  public record Clauses(
      String groupBy, @Nullable String where, List<String> inner, @Nullable String having)
      implements Serializable {
    public Clauses(String groupBy, @Nullable String where) {
      this(groupBy, where, List.of(), null);
    }

    /** Returns the clauses in the order in which they apply, each with its keyword. */
    public List<String> lines() {
      return Stream.of(
              Stream.ofNullable(where).map("WHERE "::concat),
              inner.stream(),
              Stream.of("GROUP BY " + groupBy),
              Stream.ofNullable(having).map("HAVING "::concat))
          .flatMap(lines -> lines)
          .toList();
    }
  }

  public View {
    keys = List.copyOf(keys);
    branches = List.copyOf(branches);
    measures = List.copyOf(measures);
    features = List.copyOf(features);
  }

  /** Creates a view that groups its events once, and has no HAVING. */
  public View(
      String name,
      List<Column> keys,
      Clauses clauses,
      List<Branch> branches,
      List<Measure> measures,
      List<Feature> features) {
    this(name, keys, clauses, branches, measures, Nesting.NONE, null, features);
  }

  View with(List<Branch> otherBranches, List<Measure> otherMeasures, List<Feature> otherFeatures) {
    return new View(
        name, keys, clauses, otherBranches, otherMeasures, nesting, having, otherFeatures);
  }

  /** Returns the view with only the features that have these qualifiers, in their order. */
  public View withOnly(List<String> qualifiers) {
    return with(
        branches,
        measures,
        qualifiers.stream()
            .flatMap(name -> features.stream().filter(each -> each.qualifier().equals(name)))
            .toList());
  }

  /** Returns the group row of a key that has no events, with NULL for the key columns. */
  public @Nullable Object[] emptyGroupRow() {
    List<AggregateCall> calls =
        nesting
            .outermost()
            .map(level -> level.aggregates().stream().map(RowAggregate::call).toList())
            .orElseGet(() -> measures.stream().map(Measure::call).toList());
    @Nullable Object[] row = new Object[keys.size() + calls.size()];
    for (int i = 0; i < calls.size(); i++) {
      row[keys.size() + i] = calls.get(i).function().counts() ? 0L : null;
    }
    return row;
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

  /** Returns the fingerprints of the measures, in order. */
  public List<String> fingerprints() {
    return measures.stream().map(Measure::fingerprint).toList();
  }

  /** Returns the names of the tables that the view reads, each once. */
  public List<String> tables() {
    return branches.stream().map(Branch::table).distinct().toList();
  }

  public List<Branch> branchesOf(String table) {
    return branches.stream().filter(branch -> branch.table().equals(table)).toList();
  }

  /**
   * Whether a keyed table's rows count in the measure at this index, so that they must be able to
   * leave it.
   */
  public boolean retracts(int measure) {
    return branches.stream()
        .anyMatch(branch -> branch.keyed() && branch.terms().containsKey(measure));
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
