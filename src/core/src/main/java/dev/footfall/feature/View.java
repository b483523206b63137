package dev.footfall.feature;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A stored {@code GROUP BY}.
 *
 * @param keys scalars, in GROUP BY order, named as selected
 * @param where the WHERE without its time bounds, over the event row
 * @param measures no two have the same fingerprint
 */
public record View(
    String name,
    List<NamedExpression> keys,
    @Nullable Expression where,
    List<Measure> measures,
    List<Feature> features)
    implements Serializable {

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
}
