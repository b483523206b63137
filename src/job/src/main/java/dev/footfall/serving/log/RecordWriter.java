package dev.footfall.serving.log;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.footfall.client.Status;
import dev.footfall.feature.RequestView;
import dev.footfall.schema.Column;
import dev.footfall.serving.Answer;
import dev.footfall.serving.InputStatuses;
import dev.footfall.value.ValueJson;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes one answer as the JSON records that {@link LoggedRequest} reads. A large answer is spread
 * over several records, each of which has some of its rows and inputs.
 */
public final class RecordWriter {
  /** A record ends after the entry that takes it past this size. Kafka's usual limit is 1 MB. */
  static final int PART_BYTES = 256 << 10;

  private final Answer answer;
  private final String namespace;
  private final String id;
  private final long answeredAt;
  private final List<byte[]> parts = new ArrayList<>();
  private int nextRow;
  private int nextInput;

  private RecordWriter(Answer answer, String namespace, String id, long answeredAt) {
    this.answer = answer;
    this.namespace = namespace;
    this.id = id;
    this.answeredAt = answeredAt;
  }

  /** Returns the records in order. All the answer's reads had ended by {@code answeredAt}. */
  public static List<byte[]> write(Answer answer, String namespace, String id, long answeredAt) {
    RecordWriter writer = new RecordWriter(answer, namespace, id, answeredAt);
    try {
      do {
        writer.writePart();
      } while (!writer.isDone());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return writer.parts;
  }

  private boolean isDone() {
    return nextRow == answer.rows().size() && nextInput == answer.inputs().size();
  }

  private void writePart() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator json = ValueJson.JSON.createGenerator(bytes)) {
      json.writeStartObject();
      writeHeader(json);
      int limit = bytes.size() + json.getOutputBuffered() + PART_BYTES;
      json.writeArrayFieldStart("rows");
      while (nextRow < answer.rows().size() && bytes.size() < limit) {
        json.writeStartObject();
        writeValues(json, "request", answer.view().request(), answer.requests().get(nextRow));
        writeValues(json, "outputs", answer.view().columns(), answer.rows().get(nextRow++));
        json.writeEndObject();
      }
      json.writeEndArray();
      json.writeArrayFieldStart("inputs");
      while (nextInput < answer.inputs().size() && bytes.size() < limit) {
        writeInput(json, answer.inputs().get(nextInput++));
      }
      json.writeEndArray();
      json.writeBooleanField("last", isDone());
      json.writeEndObject();
    }
    parts.add(bytes.toByteArray());
  }

  private void writeHeader(JsonGenerator json) throws IOException {
    RequestView view = answer.view();
    json.writeNumberField("format", LoggedRequest.FORMAT);
    json.writeStringField("id", id);
    json.writeNumberField("part", parts.size());
    json.writeStringField("namespace", namespace);
    json.writeStringField("pipeline", answer.pipeline());
    json.writeStringField("view", view.name());
    writeTime(json, "now", answer.now());
    writeTime(json, "answered_at", answeredAt);
    json.writeStringField("fingerprint", view.fingerprint());
    writeTexts(json, "models", view.models());
    json.writeObjectFieldStart("input_fingerprints");
    for (Map.Entry<String, Map<String, String>> input : answer.inputFingerprints().entrySet()) {
      writeTexts(json, input.getKey(), input.getValue());
    }
    json.writeEndObject();
  }

  private static void writeInput(JsonGenerator json, Answer.InputRow row) throws IOException {
    List<Column> columns = row.input().columns();
    json.writeStartObject();
    json.writeStringField("input", row.input().name());
    json.writeArrayFieldStart("key");
    for (String column : row.key()) {
      json.writeString(column);
    }
    json.writeEndArray();
    if (row.asOf() == Answer.NO_ROW) {
      json.writeNullField("as_of");
    } else {
      writeTime(json, "as_of", row.asOf());
    }
    writeTime(json, "current_at", row.currentAt());
    writeValues(json, "values", columns, row.values());
    json.writeObjectFieldStart("statuses");
    for (int i = 0; i < columns.size(); i++) {
      Status status = row.statuses()[i];
      if (InputStatuses.isReported(status)) {
        json.writeStringField(columns.get(i).name(), status.name().toLowerCase(Locale.ROOT));
      }
    }
    json.writeEndObject();
    json.writeEndObject();
  }

  private static void writeValues(
      JsonGenerator json, String name, List<Column> columns, @Nullable Object[] values)
      throws IOException {
    json.writeObjectFieldStart(name);
    for (int i = 0; i < columns.size(); i++) {
      json.writeFieldName(columns.get(i).name());
      ValueJson.writeExactly(json, columns.get(i).type(), values[i]);
    }
    json.writeEndObject();
  }

  private static void writeTexts(JsonGenerator json, String name, Map<String, String> texts)
      throws IOException {
    json.writeObjectFieldStart(name);
    for (Map.Entry<String, String> entry : new TreeMap<>(texts).entrySet()) {
      json.writeStringField(entry.getKey(), entry.getValue());
    }
    json.writeEndObject();
  }

  private static void writeTime(JsonGenerator json, String name, long instant) throws IOException {
    json.writeStringField(name, Instant.ofEpochMilli(instant).toString());
  }
}
