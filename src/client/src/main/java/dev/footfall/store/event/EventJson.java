package dev.footfall.store.event;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import dev.footfall.event.AnonymousUser;
import dev.footfall.event.Event;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Formats a stored event as one JSON object: its columns by name, and then its metadata. */
public final class EventJson {

  private EventJson() {}

  /** Returns the object on one line, with only the declared fields and no trailing line break. */
  public static String line(StoredEvent stored) {
    return line(stored, false);
  }

  /**
   * Returns the object, optionally with the undeclared fields. They are left out by default because
   * they can hold anything that a producer sent.
   */
  public static String line(StoredEvent stored, boolean withUndeclared) {
    return ValueJson.object(json -> writeFields(stored, withUndeclared, json));
  }

  /** Like {@link #line}, but adds the types of the physical columns. */
  public static String lineWithTypes(StoredEvent stored, boolean withUndeclared) {
    return ValueJson.object(
        json -> {
          writeFields(stored, withUndeclared, json);
          writeTypes(json, stored.schema().columns());
        });
  }

  static void writeTypes(JsonGenerator json, List<Column> columns) throws IOException {
    ValueJson.writeField(
        json,
        "meta:types",
        ValueType.map(ValueType.STRING, ValueType.STRING),
        Column.typeTexts(columns));
  }

  /** Writes the object's fields. The version of a keyed table's row also has its version time. */
  public static void writeFields(StoredEvent stored, boolean withUndeclared, JsonGenerator json)
      throws IOException {
    Event event = stored.event();
    List<String> physical = stored.schema().columns().stream().map(Column::name).toList();
    if (event.version() == null) {
      writeComputed(
          json, physical, EventTable.USER_ID, AnonymousUser.is(event.user()) ? null : event.user());
      writeComputed(json, physical, EventTable.EVENT_TYPE, event.type());
      writeComputed(json, physical, EventTable.EVENT_ID, event.id());
    }
    for (Column column : stored.schema().columns()) {
      Object value = event.values().get(column.name());
      ValueJson.writeField(json, column.name(), column.type(), value);
    }
    if (stored.table() != null) {
      json.writeStringField("meta:table", stored.table());
    }
    if (event.version() != null) {
      ValueJson.writeField(
          json, "meta:version_time", ValueType.INSTANT, Instant.ofEpochMilli(event.time()));
    }
    json.writeStringField("meta:position", event.position().toString());
    Instant arrival = Instant.ofEpochMilli(event.arrival());
    ValueJson.writeField(json, "meta:arrival", ValueType.INSTANT, arrival);
    String undeclared = event.undeclared();
    if (withUndeclared && undeclared != null) {
      json.writeFieldName("meta:undeclared");
      copy(undeclared, json);
    }
  }

  /** The event's undeclared fields as one object, if it has any. */
  public static Optional<String> undeclared(Event event) {
    return Optional.ofNullable(event.undeclared())
        .map(fields -> ValueJson.line(json -> copy(fields, json)));
  }

  private static void writeComputed(
      JsonGenerator json, List<String> physical, String column, @Nullable String text)
      throws IOException {
    if (text != null && !physical.contains(column)) {
      json.writeStringField(column, text);
    }
  }

  /** Copies JSON token by token, so that strings get our escapes and numbers keep their text. */
  private static void copy(String object, JsonGenerator json) throws IOException {
    try (JsonParser parser = ValueJson.JSON.createParser(object)) {
      while (parser.nextToken() != null) {
        if (parser.currentToken().isNumeric()) {
          json.writeNumber(parser.getText());
        } else {
          json.copyCurrentEvent(parser);
        }
      }
    }
  }
}
