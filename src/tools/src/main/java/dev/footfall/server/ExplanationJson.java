package dev.footfall.server;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.footfall.history.Explanation;
import dev.footfall.schema.Column;
import dev.footfall.store.event.EventJson;
import dev.footfall.store.meta.Readiness;
import dev.footfall.time.Durations;
import dev.footfall.time.Slices;
import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueType;
import dev.footfall.window.InnerRows;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Writes an {@link Explanation} as the JSON response of {@code /v1/explain}.
 *
 * @param listed the maximum number of slices to list for each measure
 */
record ExplanationJson(Explanation explanation, int listed, boolean withUndeclared) {
  String line() {
    return ValueJson.object(this::write);
  }

  private void write(JsonGenerator json) throws IOException {
    ValueType type = explanation.feature().value().type();
    Readiness incomplete = explanation.stored().incomplete();
    json.writeStringField("feature", explanation.feature().qualifier());
    json.writeStringField("sql", explanation.feature().sql());
    json.writeStringField("where", explanation.view().clauses().where());
    json.writeStringField("group_by", explanation.view().clauses().groupBy());
    ValueJson.writeField(
        json, "clauses", ValueType.array(ValueType.STRING), explanation.view().clauses().lines());
    writeTime(json, "as_of", explanation.asOf());
    json.writeBooleanField("has_row", explanation.stored().hasRow());
    json.writeStringField("complete_from", incomplete == null ? null : incomplete.code());
    ValueJson.writeField(json, "stored", type, explanation.stored().value());
    if (explanation.recomputed() != null) {
      ValueJson.writeField(json, "recomputed", type, explanation.recomputed().value());
      InnerRows rows = explanation.recomputed().rows();
      if (rows != null) {
        writeRows(json, rows);
      }
    }
    json.writeArrayFieldStart("aggregates");
    for (Explanation.Part part : explanation.parts()) {
      writePart(json, part);
    }
    json.writeEndArray();
  }

  private static void writeRows(JsonGenerator json, InnerRows rows) throws IOException {
    json.writeObjectFieldStart("inner");
    json.writeStringField("kind", rows.ranked() ? "rows" : "groups");
    json.writeNumberField("count", rows.count());
    ValueJson.writeField(
        json,
        "columns",
        ValueType.array(ValueType.STRING),
        rows.columns().stream().map(Column::name).toList());
    json.writeArrayFieldStart("rows");
    for (List<@Nullable Object> row : rows.listed()) {
      json.writeStartArray();
      for (int i = 0; i < row.size(); i++) {
        json.writeRawValue(ValueJson.format(rows.columns().get(i).type(), row.get(i)));
      }
      json.writeEndArray();
    }
    json.writeEndArray();
    json.writeEndObject();
  }

  private void writePart(JsonGenerator json, Explanation.Part part) throws IOException {
    json.writeStartObject();
    json.writeStringField("function", part.measure().call().function().name());
    json.writeStringField("window", part.measure().window().readable());
    writeTime(json, "from", part.from());
    writeTime(json, "to", part.to());
    if (part.overRows()) {
      json.writeBooleanField("over_rows", true);
    }
    Optional<Slices> slices = Slices.of(part.measure().window(), explanation.asOf(), listed);
    if (slices.isPresent()) {
      writeSlices(json, slices.get());
    }
    if (part.counted() != null) {
      json.writeNumberField("count", part.counted().events());
      json.writeArrayFieldStart("events");
      for (Explanation.Listed event : part.counted().newest()) {
        json.writeStartObject();
        EventJson.writeFields(event.event(), withUndeclared, json);
        writeJoined(json, event.joined());
        json.writeEndObject();
      }
      json.writeEndArray();
    }
    json.writeEndObject();
  }

  private static void writeJoined(JsonGenerator json, List<Explanation.Seen> joined)
      throws IOException {
    if (!joined.isEmpty()) {
      json.writeObjectFieldStart("meta:joined");
      for (Explanation.Seen seen : joined) {
        ValueJson.writeField(json, seen.column().name(), seen.column().type(), seen.value());
      }
      json.writeEndObject();
    }
  }

  private static void writeSlices(JsonGenerator json, Slices slices) throws IOException {
    json.writeObjectFieldStart("slices");
    json.writeStringField("step", Durations.format(slices.step().millis()));
    json.writeNumberField("count", slices.count());
    json.writeArrayFieldStart("oldest");
    for (Slices.Slice slice : slices.oldest()) {
      json.writeStartObject();
      writeTime(json, "from", slice.from());
      writeTime(json, "to", slice.to());
      writeTime(json, "leaves_at", slice.leaves());
      json.writeEndObject();
    }
    json.writeEndArray();
    json.writeEndObject();
  }

  private static void writeTime(JsonGenerator json, String name, @Nullable Long time)
      throws IOException {
    json.writeStringField(name, time == null ? null : Instant.ofEpochMilli(time).toString());
  }
}
