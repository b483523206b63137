package dev.footfall.serving.log;

import dev.footfall.feature.RequestView;
import dev.footfall.schema.Column;
import dev.footfall.schema.ColumnReference;
import dev.footfall.serving.Answer;
import dev.footfall.value.ValueType;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Builds answers of a view that returns the one column of its request. */
final class Answers {
  private Answers() {}

  static Answer of(long now, int rows, ValueType type, @Nullable Object value) {
    RequestView view =
        new RequestView(
            "echo",
            "ask",
            List.of(new Column("x", type)),
            Set.of(),
            List.of(),
            List.of(),
            List.of(new RequestView.Output("y", new ColumnReference(0, type, "x"), "x")),
            Map.of("ranker.onnx", "c0ffee"),
            "f1");
    List<@Nullable Object[]> all = Collections.nCopies(rows, new @Nullable Object[] {value});
    return new Answer("main", view, Map.of(), now, all, all, List.of(), List.of());
  }

  static Answer ofText(int rows, int length) {
    return of(1_000, rows, ValueType.STRING, "x".repeat(length));
  }
}
