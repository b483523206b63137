package dev.footfall.feast;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.FootfallException;
import dev.footfall.client.Profiles;
import dev.footfall.event.Excerpt;
import dev.footfall.event.text.TypedKeys;
import dev.footfall.format.RequestTooLargeException;
import dev.footfall.schema.Column;
import dev.footfall.schema.ViewSchema;
import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The body of a call to {@code /get-online-features}. As in Feast, unknown fields and entities are
 * ignored, and {@code feature_service} takes precedence over {@code features}.
 *
 * @param features the names of the features, by view, in the order of the request. A feature
 *     service is a view with an empty list, which stands for all of its features.
 * @param entities an array of {@code rows} values for each name
 */
public record FeastRequest(
    Map<String, List<String>> features, JsonNode entities, int rows, boolean fullNames) {
  private static final String SHAPE =
      "The body must be as in {\"features\": [\"user_profile:pv_1h\"], \"entities\": {\"user_id\": [7]}}.";

  /** It keeps no table of the names that callers send, and rounds no number to another key. */
  private static final ObjectMapper JSON =
      JsonMapper.builder(
              ValueJson.JSON
                  .rebuild()
                  .streamReadConstraints(StreamReadConstraints.defaults())
                  .build())
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  public static FeastRequest parse(byte[] bytes) {
    JsonNode body;
    try {
      body = JSON.readTree(bytes);
    } catch (JsonProcessingException e) {
      throw new FootfallException("The body is not JSON: " + e.getOriginalMessage(), e);
    } catch (IOException | NumberFormatException e) {
      throw new FootfallException("The body is not JSON that can be read: " + e.getMessage(), e);
    }
    JsonNode entities = body.path("entities");
    JsonNode fullNames = body.path("full_feature_names");
    if (body.hasNonNull("full_feature_names") && !fullNames.isBoolean()) {
      throw new FootfallException("'full_feature_names' must be true or false.");
    }
    return new FeastRequest(features(body), entities, rows(entities), fullNames.asBoolean());
  }

  /** Returns the text of each row's key in the view. */
  public List<List<String>> keys(ViewSchema view) {
    List<Column> columns = view.keys();
    if (!columns.stream().map(Column::name).allMatch(entities::has)) {
      throw new FootfallException(
          "The key of %s is (%s), and 'entities' must have every column of it.%s"
              .formatted(
                  view.name(),
                  names(columns),
                  columns.size() == 1
                      ? ""
                      : " Feast's online store 'remote' sends only one, so use"
                          + " footfall.feast.FootfallOnlineStore for this view."));
    }
    List<List<String>> keys = new ArrayList<>(rows);
    for (int row = 0; row < rows; row++) {
      String[] key = new String[columns.size()];
      for (int i = 0; i < key.length; i++) {
        key[i] = text(columns.get(i), row);
      }
      keys.add(List.of(key));
    }
    return keys;
  }

  /** Returns the body with which a request view that takes these columns is asked the same. */
  public byte[] forRequestView(String view, List<Column> columns) throws IOException {
    if (!columns.stream().map(Column::name).allMatch(entities::has)) {
      throw new FootfallException(
          "%s takes (%s), and 'entities' must have all of them. A value may be null."
              .formatted(view, names(columns)));
    }
    ObjectNode body = JSON.createObjectNode();
    body.putArray("rows");
    for (int row = 0; row < rows; row++) {
      ObjectNode cells = body.withArrayProperty("rows").addObject();
      for (Column column : columns) {
        cells.set(column.name(), entities.get(column.name()).get(row));
      }
    }
    return JSON.writeValueAsBytes(body);
  }

  /** Returns what was sent for an entity, as a value of its type. A request view takes null. */
  @Nullable Object echo(Column entity, int row) {
    JsonNode sent = entities.get(entity.name()).get(row);
    if (sent.isNull()) {
      return null;
    }
    return entity.type().equals(ValueType.STRING)
        ? sent.asText()
        : TypedKeys.key(entity, sent.asText(), ZoneOffset.UTC);
  }

  private String text(Column column, int row) {
    JsonNode sent = entities.get(column.name()).get(row);
    // 7.0 is not the text of any id that an event gave as 7.
    if (sent.isNull()
        || sent.isContainerNode()
        || (sent.isFloatingPointNumber() && column.type().equals(ValueType.STRING))) {
      throw new FootfallException(
          "The key %s is %s, and cannot be %s."
              .formatted(column.name(), column.type(), Excerpt.quoted(sent.toString())));
    }
    return sent.asText();
  }

  private static Map<String, List<String>> features(JsonNode body) {
    JsonNode service = body.path("feature_service");
    if (service.isTextual() && !service.asText().isEmpty()) {
      return Map.of(service.asText(), List.of());
    }
    JsonNode references = body.path("features");
    if (!references.isArray() || references.isEmpty()) {
      throw new FootfallException(SHAPE);
    }
    Map<String, List<String>> features = new LinkedHashMap<>();
    for (JsonNode reference : references) {
      String[] parts = reference.asText().split(":", 2);
      if (parts.length < 2 || parts[0].isEmpty()) {
        throw new FootfallException(
            "Write a feature as view:feature, not %s."
                .formatted(Excerpt.quoted(reference.asText())));
      }
      features.computeIfAbsent(parts[0], unused -> new ArrayList<>()).add(parts[1]);
    }
    return features;
  }

  private static int rows(JsonNode entities) {
    if (!entities.isObject() || entities.isEmpty()) {
      throw new FootfallException(SHAPE);
    }
    int rows = entities.elements().next().size();
    for (JsonNode values : entities) {
      if (!values.isArray() || values.size() != rows) {
        throw new FootfallException("The values of 'entities' must be arrays of one length.");
      }
    }
    if (rows > Profiles.MOST_KEYS) {
      throw new RequestTooLargeException(
          "A batch has at most " + Profiles.MOST_KEYS + " keys, not " + rows + ".");
    }
    return rows;
  }

  private static String names(List<Column> columns) {
    return columns.stream().map(Column::name).collect(Collectors.joining(", "));
  }
}
