package dev.footfall.testing;

import dev.footfall.eval.InputReader;
import dev.footfall.eval.RequestEvaluator;
import dev.footfall.feature.RequestView;
import dev.footfall.format.RequestJson;
import dev.footfall.format.tree.Trees;
import dev.footfall.value.ValueText;
import java.lang.reflect.Array;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Answers a {@link FeatureDriver}'s requests, which are parsed and computed as the server's are.
 */
final class Requests {
  private final RequestView view;
  private final ZoneId zone;
  private final RequestEvaluator evaluator;

  Requests(RequestView view, ZoneId zone, ClassLoader userCode) {
    this.view = view;
    this.zone = zone;
    evaluator = new RequestEvaluator(view, userCode);
  }

  /** Returns the outputs by name for each row of a request's body. */
  List<Map<String, @Nullable Object>> answer(Map<String, ?> body, long now, InputReader reader) {
    byte[] json = Trees.json(tree(body)).getBytes(StandardCharsets.UTF_8);
    return evaluator
        .evaluate(RequestJson.parse(json, view, zone, false).rows(), now, reader)
        .stream()
        .map(values -> FeatureDriver.byName(view.columns(), values))
        .toList();
  }

  /** JSON has only text for the keys of a map, and no arrays of primitives. */
  private static @Nullable Object tree(@Nullable Object value) {
    if (value instanceof Map<?, ?> entries) {
      Map<String, @Nullable Object> fields = new LinkedHashMap<>();
      entries.forEach((key, part) -> fields.put(ValueText.format(key), tree(part)));
      return fields;
    } else if (value != null && value.getClass().isArray()) {
      return IntStream.range(0, Array.getLength(value))
          .mapToObj(i -> tree(Array.get(value, i)))
          .toList();
    }
    return value instanceof List<?> items ? items.stream().map(Requests::tree).toList() : value;
  }
}
