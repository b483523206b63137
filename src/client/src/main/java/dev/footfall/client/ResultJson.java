package dev.footfall.client;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.value.TypeText;
import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Reads a request view's answer. Its {@code types} come before its {@code rows}, so each value is
 * parsed once, from its own digits. Fields that a later release adds are skipped.
 */
final class ResultJson {
  private static final ObjectMapper TREES = new ObjectMapper();

  private ResultJson() {}

  static RequestResult read(String body) throws IOException {
    try (JsonParser json = ValueJson.JSON.createParser(body)) {
      ValueType outputs = null;
      List<?> rows = null;
      JsonNode meta = null;
      json.nextToken();
      for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
        json.nextToken();
        if (name.equals("types")) {
          outputs = outputs(TREES.readTree(json));
        } else if (name.equals("rows") && outputs != null) {
          rows = (List<?>) ValueJson.read(json, ValueType.array(outputs));
        } else if (name.equals("meta")) {
          meta = TREES.readTree(json);
        } else {
          json.skipChildren();
        }
      }
      if (outputs == null || rows == null || meta == null) {
        throw new JsonParseException(json, "a part of the answer is missing");
      }
      return result(outputs, rows, meta(meta, rows.size()));
    }
  }

  private static ValueType outputs(JsonNode types) {
    return ValueType.row(
        types.properties().stream().map(Map.Entry::getKey).toList(),
        types.properties().stream().map(each -> TypeText.parse(each.getValue().asText())).toList());
  }

  private static RequestResult result(ValueType outputs, List<?> rows, RequestResult.Meta meta) {
    return new RequestResult(
        IntStream.range(0, rows.size())
            .mapToObj(i -> new RequestRow(outputs, (List<?>) rows.get(i), i, meta.inputs()))
            .toList(),
        meta);
  }

  private static RequestResult.Meta meta(JsonNode meta, int rows) {
    Map<String, String> models = new HashMap<>();
    meta.path("models").properties().forEach(it -> models.put(it.getKey(), it.getValue().asText()));
    List<InputStatus> inputs = new ArrayList<>();
    meta.path("inputs").forEach(input -> inputs.add(input(input, rows)));
    List<String> ignored = new ArrayList<>();
    meta.path("ignored").forEach(name -> ignored.add(name.asText()));
    return new RequestResult.Meta(
        Instant.parse(meta.path("now").asText()),
        meta.path("fingerprint").asText(),
        Map.copyOf(models),
        List.copyOf(inputs),
        List.copyOf(ignored));
  }

  private static InputStatus input(JsonNode input, int rows) {
    JsonNode some = input.get("rows");
    IntStream indexes =
        some == null
            ? IntStream.range(0, rows)
            : IntStream.range(0, some.size()).map(i -> some.get(i).asInt());
    return new InputStatus(
        input.path("input").asText(),
        input.path("column").asText(),
        Status.valueOf(input.path("status").asText().toUpperCase(Locale.ROOT)),
        indexes.boxed().toList());
  }
}
