package dev.footfall.feature;

import dev.footfall.event.Samples;
import dev.footfall.schema.Column;
import dev.footfall.schema.ColumnReference;
import dev.footfall.schema.Expression;
import dev.footfall.value.ValueType;
import java.util.List;
import java.util.Map;

/** Views and definitions for tests, made without the SQL compiler. */
public final class SampleViews {
  private SampleViews() {}

  public static View view(String name, List<String> keys, List<Column> features) {
    return new View(
        name,
        keys.stream().map(key -> new Column(key, ValueType.STRING)).toList(),
        new View.Clauses(String.join(", ", keys), null),
        List.of(
            new Branch(
                Samples.events(ValueType.INT).name(),
                List.of(),
                keys.stream()
                    .<Expression>map(key -> new ColumnReference(0, ValueType.STRING, key))
                    .toList(),
                null,
                Map.of())),
        List.of(),
        features.stream()
            .map(
                f -> new Feature(f.name(), new ColumnReference(0, f.type(), ""), List.of(), "", ""))
            .toList());
  }

  public static View profile(Column... features) {
    return view("user_profile", List.of("user_id"), List.of(features));
  }

  public static Definitions definitions(String pipeline, View... views) {
    return Definitions.of(
        "-- text",
        pipeline,
        List.of(Samples.events(ValueType.INT)),
        List.of(views),
        Map.of(),
        List.of(),
        Map.of());
  }
}
