package dev.footfall.serving.log;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.footfall.schema.Column;
import dev.footfall.value.ValueJson;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A record of the request log, or all the records of one request put together. docs/guides/skew.md
 * describes the fields.
 */
public record LoggedRequest(
    String id,
    int part,
    String view,
    Instant now,
    Instant answeredAt,
    String fingerprint,
    Map<String, Map<String, String>> inputFingerprints,
    List<Row> rows,
    List<Input> inputs,
    boolean last) {

  static final int FORMAT = 1;

  private static final ObjectMapper JSON =
      new ObjectMapper(ValueJson.JSON.copy())
          .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .registerModule(
              new SimpleModule()
                  .addDeserializer(Values.class, new ValuesReader())
                  .addDeserializer(Instant.class, new InstantReader()));

  /** What says whether a record is of interest, which is cheaper to read than the whole. */
  record Header(int format, int part, String namespace, String pipeline, String view, Instant now) {
    Header {
      List.of(namespace, pipeline, view, now).forEach(Objects::requireNonNull);
    }
  }

  /** One row of the request, and its answer. */
  public record Row(Values request, Values outputs) {
    public Row {
      Objects.requireNonNull(request);
      Objects.requireNonNull(outputs);
    }
  }

  /** What was read for one key. The as-of time is null if the key had no row. */
  public record Input(
      String input,
      List<String> key,
      @Nullable Instant asOf,
      Instant currentAt,
      Values values,
      Map<String, String> statuses) {
    public Input {
      List.of(input, currentAt, values).forEach(Objects::requireNonNull);
      key = List.copyOf(key);
      statuses = Map.copyOf(statuses);
    }
  }

  /** The JSON text of each value by its column's name. Only a definition knows their types. */
  public record Values(Map<String, String> texts) {
    /** Throws if a column is missing, or has a value of another type. */
    public @Nullable Object[] of(List<Column> columns) throws IOException {
      @Nullable Object[] values = new Object[columns.size()];
      for (int i = 0; i < values.length; i++) {
        Column column = columns.get(i);
        String text = texts.get(column.name());
        if (text == null) {
          throw new IOException("The record lacks " + column.name());
        }
        try {
          values[i] = ValueJson.parse(column.type(), text);
        } catch (RuntimeException e) {
          throw new IOException(column.name() + " is not of type " + column.type(), e);
        }
      }
      return values;
    }
  }

  public LoggedRequest {
    List.of(id, view, now, answeredAt, fingerprint).forEach(Objects::requireNonNull);
    inputFingerprints = Map.copyOf(inputFingerprints);
    rows = List.copyOf(rows);
    inputs = List.copyOf(inputs);
  }

  /** Returns a whole request, given its records in order. */
  static LoggedRequest join(List<LoggedRequest> parts) {
    LoggedRequest first = parts.get(0);
    return new LoggedRequest(
        first.id,
        0,
        first.view,
        first.now,
        first.answeredAt,
        first.fingerprint,
        first.inputFingerprints,
        parts.stream().flatMap(part -> part.rows.stream()).toList(),
        parts.stream().flatMap(part -> part.inputs.stream()).toList(),
        true);
  }

  /** Reads a record as a {@link LoggedRequest} or a {@link Header}. Empty if it is damaged. */
  static <T> Optional<T> parse(byte @Nullable [] record, Class<T> type) {
    try {
      return record == null
          ? Optional.empty()
          : Optional.ofNullable(JSON.readValue(new String(record, StandardCharsets.UTF_8), type));
    } catch (IOException damaged) {
      return Optional.empty();
    }
  }

  /** Keeps each number's digits, which no one Java type would. */
  private static final class ValuesReader extends JsonDeserializer<Values> {
    @Override
    public Values deserialize(JsonParser json, DeserializationContext context) throws IOException {
      if (!json.isExpectedStartObjectToken()) {
        throw new IOException("The values are not an object");
      }
      Map<String, String> texts = new LinkedHashMap<>();
      for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
        texts.put(name, nextValue(json));
      }
      return new Values(texts);
    }

    private static String nextValue(JsonParser json) throws IOException {
      StringWriter text = new StringWriter();
      try (JsonGenerator copy = ValueJson.JSON.createGenerator(text)) {
        do {
          JsonToken token = json.nextToken();
          if (token.isNumeric()) {
            copy.writeNumber(json.getText());
          } else {
            copy.copyCurrentEvent(json);
          }
        } while (!copy.getOutputContext().inRoot());
      }
      return text.toString();
    }
  }

  private static final class InstantReader extends JsonDeserializer<Instant> {
    @Override
    public Instant deserialize(JsonParser json, DeserializationContext context) throws IOException {
      try {
        return Instant.ofEpochMilli(Instant.parse(json.getText()).toEpochMilli());
      } catch (RuntimeException e) {
        throw new IOException("Not a time", e);
      }
    }
  }
}
