package dev.footfall.feature;

import dev.footfall.schema.ColumnReference;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Expression;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.NamedExpression;
import dev.footfall.schema.UserKeys;
import dev.footfall.schema.ViewSchema;
import dev.footfall.time.TimeWindow;
import dev.footfall.value.ValueType;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A {@code GROUP BY} query over the event table, whose result is kept as one row for each key.
 *
 * @param keys the scalar key columns, in GROUP BY order and named as in the SELECT list
 * @param where the WHERE without its time bounds, over the event row
 * @param clauses the key and the WHERE, for people to read
 * @param measures the measures, of which no two have the same fingerprint
 */
public record View(
    String name,
    List<NamedExpression> keys,
    @Nullable Expression where,
    Clauses clauses,
    List<Measure> measures,
    List<Feature> features)
    implements Serializable {

  /**
   * A view's clauses as SQL over the event table, with its temporary views inlined.
   *
   * @param where the whole WHERE, including its time bounds
   */
  public record Clauses(String groupBy, @Nullable String where) implements Serializable {}

  public View {
    keys = List.copyOf(keys);
    measures = List.copyOf(measures);
    features = List.copyOf(features);
  }

  public ViewSchema schema() {
    return new ViewSchema(
        name,
        keys.stream().map(NamedExpression::column).toList(),
        features.stream().map(Feature::column).toList());
  }

  /** Returns the windows of the feature's measures, each once. */
  public List<TimeWindow> windows(Feature feature) {
    return feature.measures().stream()
        .map(index -> measures.get(index).window())
        .distinct()
        .toList();
  }

  /** Whether the measure's state depends on the field, which canonical texts name by its source. */
  public boolean reads(Measure measure, EventTable.Field field) {
    return mentions(measure, "field('" + field.source().replace("'", "''") + "', ");
  }

  /**
   * Whether the text occurs in the canonical text of any expression that the measure depends on.
   */
  public boolean mentions(Measure measure, String reference) {
    return Stream.of(
            keys.stream().map(NamedExpression::value),
            Stream.ofNullable(where),
            Stream.ofNullable(measure.filter()),
            measure.arguments().stream())
        .flatMap(expressions -> expressions)
        .anyMatch(expression -> expression.canonical().contains(reference));
  }

  /** Whether the view's key is the user, so that its events need no shuffle of their own. */
  public boolean isKeyedByUser(EventTable table) {
    return keys.size() == 1
        && keys.get(0).value() instanceof ColumnReference column
        && column.type().equals(ValueType.STRING)
        && column.index() == table.indexOf(EventTable.USER_ID);
  }

  /** Returns the index of the key column that holds the user's id under any name, or -1. */
  public int userColumn(EventTable table) {
    return IntStream.range(0, keys.size())
        .filter(
            i ->
                keys.get(i).value() instanceof ColumnReference column
                    && column.index() == table.indexOf(EventTable.USER_ID))
        .findFirst()
        .orElseGet(
            () ->
                IntStream.range(0, keys.size())
                    .filter(i -> UserKeys.isUser(keys.get(i).value(), table))
                    .findFirst()
                    .orElse(-1));
  }

  /** This view's part of the {@link Manifest}. */
  public Manifest.ViewManifest manifest() {
    return new Manifest.ViewManifest(
        name,
        keys.stream().map(column -> column.value().canonical()).toList(),
        features.stream().map(this::manifestOf).toList());
  }

  private Manifest.FeatureManifest manifestOf(Feature feature) {
    return new Manifest.FeatureManifest(
        feature.qualifier(),
        feature.fingerprint(),
        feature.measures().stream().map(index -> measures.get(index).fingerprint()).toList());
  }
}
