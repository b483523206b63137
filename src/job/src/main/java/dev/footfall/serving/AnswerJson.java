package dev.footfall.serving;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.io.SerializedString;
import dev.footfall.client.InputStatus;
import dev.footfall.feature.RequestView;
import dev.footfall.format.RequestTooLargeException;
import dev.footfall.schema.Column;
import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.io.output.StringBuilderWriter;
import org.jspecify.annotations.Nullable;

/**
 * Writes an answer as the route sends it. This is the per-request path.
 *
 * @param inputs what {@link InputStatuses} finds in the answer
 * @param ignored the columns that the caller sent and the view does not take
 */
public record AnswerJson(Answer answer, List<InputStatus> inputs, List<String> ignored) {
  /** Every row may repeat one long stored value, so a small request can have a huge answer. */
  public static final int MOST_CHARACTERS = 32_000_000;

  private static final int USUAL_FIELD_LENGTH = 32;
  private static final int USUAL_META_LENGTH = 256;

  /**
   * Returns one line of JSON, with its line end.
   *
   * @param withTypes whether to start with each output's SQL type
   * @throws RequestTooLargeException if it is too long
   */
  public String line(boolean withTypes) {
    List<Column> outputs = answer.view().columns();
    StringBuilder text =
        new StringBuilder(
            answer.rows().size() * outputs.size() * USUAL_FIELD_LENGTH + USUAL_META_LENGTH);
    try (JsonGenerator json = ValueJson.JSON.createGenerator(new StringBuilderWriter(text))) {
      json.enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER.mappedFeature());
      json.writeStartObject();
      if (withTypes) {
        json.writeObjectFieldStart("types");
        for (Column output : outputs) {
          json.writeStringField(output.name(), output.type().toString());
        }
        json.writeEndObject();
      }
      writeRows(json, outputs, text);
      writeMeta(json);
      json.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.append('\n').toString();
  }

  private void writeRows(JsonGenerator json, List<Column> outputs, CharSequence written)
      throws IOException {
    SerializableString[] names =
        outputs.stream()
            .map(output -> new SerializedString(output.name()))
            .toArray(SerializableString[]::new);
    ValueType[] types = outputs.stream().map(Column::type).toArray(ValueType[]::new);
    json.writeArrayFieldStart("rows");
    for (@Nullable Object[] row : answer.rows()) {
      json.writeStartObject();
      for (int i = 0; i < names.length; i++) {
        json.writeFieldName(names[i]);
        ValueJson.write(json, types[i], row[i]);
      }
      json.writeEndObject();
      if (written.length() > MOST_CHARACTERS) {
        throw new RequestTooLargeException(
            "The answer would be longer than %d characters. Send fewer rows."
                .formatted(MOST_CHARACTERS));
      }
    }
    json.writeEndArray();
  }

  private void writeMeta(JsonGenerator json) throws IOException {
    RequestView view = answer.view();
    json.writeObjectFieldStart("meta");
    json.writeStringField("now", Instant.ofEpochMilli(answer.now()).toString());
    json.writeStringField("fingerprint", view.fingerprint());
    json.writeObjectFieldStart("models");
    for (Map.Entry<String, String> model : new TreeMap<>(view.models()).entrySet()) {
      json.writeStringField(model.getKey(), model.getValue());
    }
    json.writeEndObject();
    json.writeArrayFieldStart("inputs");
    for (InputStatus input : inputs) {
      writeInput(json, input);
    }
    json.writeEndArray();
    if (!ignored.isEmpty()) {
      ValueJson.writeField(json, "ignored", ValueType.array(ValueType.STRING), ignored);
    }
    json.writeEndObject();
  }

  private void writeInput(JsonGenerator json, InputStatus input) throws IOException {
    json.writeStartObject();
    json.writeStringField("input", input.input());
    json.writeStringField("column", input.column());
    json.writeStringField("status", input.status().name().toLowerCase(Locale.ROOT));
    if (input.rows().size() < answer.rows().size()) {
      ValueJson.writeField(json, "rows", ValueType.array(ValueType.INT), input.rows());
    }
    json.writeEndObject();
  }
}
