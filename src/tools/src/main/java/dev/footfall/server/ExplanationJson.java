package dev.footfall.server;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.footfall.history.Explanation;
import dev.footfall.store.event.EventJson;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.time.TimeWindow;
import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.time.Instant;

/** Writes an {@link Explanation} as the JSON response of {@code /v1/explain}. */
final class ExplanationJson {
  private ExplanationJson() {}

  static String line(Explanation explanation, boolean withUndeclared) {
    ValueType type = explanation.feature().value().type();
    return ValueJson.object(
        json -> {
          json.writeStringField("feature", explanation.feature().qualifier());
          json.writeStringField("sql", explanation.feature().sql());
          json.writeStringField("as_of", Instant.ofEpochMilli(explanation.asOf()).toString());
          ValueJson.writeField(json, "stored", type, explanation.stored());
          ValueJson.writeField(json, "recomputed", type, explanation.recomputed());
          json.writeArrayFieldStart("aggregates");
          for (Explanation.Part part : explanation.parts()) {
            write(json, part, explanation.asOf(), withUndeclared);
          }
          json.writeEndArray();
        });
  }

  private static void write(
      JsonGenerator json, Explanation.Part part, long asOf, boolean withUndeclared)
      throws IOException {
    TimeWindow window = part.measure().window();
    long start = window.start(asOf);
    json.writeStartObject();
    json.writeStringField("function", part.measure().call().function().name());
    json.writeStringField(
        "from", start == Long.MIN_VALUE ? null : Instant.ofEpochMilli(start).toString());
    json.writeStringField("to", Instant.ofEpochMilli(Math.min(asOf, window.end(asOf))).toString());
    json.writeNumberField("count", part.events());
    json.writeArrayFieldStart("events");
    for (StoredEvent event : part.newest()) {
      json.writeRawValue(EventJson.line(event, withUndeclared));
    }
    json.writeEndArray();
    json.writeEndObject();
  }
}
