package dev.footfall.format;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.footfall.event.BadRecord;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Reason;
import dev.footfall.event.SentValue;
import dev.footfall.event.text.EventOptions;
import dev.footfall.schema.EventTable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a record that is one JSON object. This is the per-event path, so it makes one pass over the
 * tokens, builds no tree, and copies the values of undeclared fields as they were written.
 */
final class JsonFormat implements RecordFormat {
  private final JsonPaths root;
  private final boolean keepUndeclared;
  private final @Nullable String array;
  private final StringBuilder undeclared = new StringBuilder();
  private long records;
  private @Nullable SentValue[] sent = {};

  JsonFormat(EventTable table, boolean keepUndeclared) {
    this.root = JsonPaths.of(ColumnReader.of(table), EventOptions.neverStored(table));
    this.keepUndeclared = keepUndeclared;
    this.array = EventOptions.eventArray(table);
  }

  /** Like {@link Part#read}, for one object. */
  @Nullable String read(byte[] value, @Nullable Object[] cells, @Nullable SentValue[] texts) {
    records++;
    sent = texts;
    undeclared.setLength(0);
    try (JsonValues json = new JsonValues(value)) {
      if (json.parser().nextToken() != JsonToken.START_OBJECT) {
        throw new BadRecord(Reason.MALFORMED, "the record is not a JSON object");
      }
      boolean kept = readObject(json, root, cells);
      json.requireEnd();
      return kept ? undeclared.toString() : null;
    } catch (IOException e) {
      throw JsonSyntax.explain(e);
    }
  }

  @Override
  public List<Part> split(RawRecord record, byte[] value) {
    if (array == null) {
      return List.of((cells, texts) -> read(value, cells, texts));
    }
    return EventArray.split(value, array).stream()
        .<Part>map(event -> (cells, texts) -> read(event, cells, texts))
        .toList();
  }

  /**
   * Reads an object's fields, and appends the undeclared ones to {@link #undeclared} as an object.
   * Returns whether it kept any.
   */
  private boolean readObject(JsonValues json, JsonPaths paths, @Nullable Object[] cells)
      throws IOException {
    JsonParser parser = json.parser();
    int start = undeclared.length();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      JsonPaths field = paths.child(name, records);
      JsonToken token = parser.nextToken();
      if (field != null && !field.columns().isEmpty()) {
        readColumns(json, field, cells);
      } else if (field != null && field.isNeverStored()) {
        parser.skipChildren();
      } else if (field != null && token == JsonToken.START_OBJECT) {
        int before = undeclared.length();
        appendName(name, start);
        if (!readObject(json, field, cells)) {
          undeclared.setLength(before);
        }
      } else if (field != null && token == JsonToken.START_ARRAY && field.hasNeverStored()) {
        // A never-store path cannot address an array's elements, but they may hold the field.
        parser.skipChildren();
      } else if (keepUndeclared) {
        appendName(name, start);
        undeclared.append(json.text(json.start(), json.skip()));
      } else {
        parser.skipChildren();
      }
    }
    boolean kept = keepUndeclared && undeclared.length() > start;
    if (kept) {
      undeclared.append('}');
    }
    return kept;
  }

  private void appendName(String name, int objectStart) {
    undeclared.append(undeclared.length() == objectStart ? '{' : ',').append('"');
    JsonStringEncoder.getInstance().quoteAsString(name, undeclared);
    undeclared.append("\":");
  }

  private void readColumns(JsonValues json, JsonPaths field, @Nullable Object[] cells)
      throws IOException {
    if (field.columns().size() > 1 || field.hasChildren()) {
      readShared(json.verbatim(), field, cells);
      return;
    }
    ColumnReader column = field.columns().get(0);
    try {
      cells[column.index()] = json.readColumn(column);
      keep(json, column, field);
    } catch (BadRecord e) {
      throw e.in(column.name());
    }
  }

  /** Reads a field that several columns use, in full or in part, by parsing it again for each. */
  private void readShared(byte[] value, JsonPaths field, @Nullable Object[] cells)
      throws IOException {
    for (ColumnReader column : field.columns()) {
      try (JsonValues json = new JsonValues(value)) {
        json.parser().nextToken();
        cells[column.index()] = json.readColumn(column);
        keep(json, column, field);
      } catch (BadRecord e) {
        throw e.in(column.name());
      }
    }
    try (JsonValues json = new JsonValues(value)) {
      if (json.parser().nextToken() == JsonToken.START_OBJECT) {
        int before = undeclared.length();
        readObject(json, field, cells);
        undeclared.setLength(before);
      }
    }
  }

  /**
   * Keeps the column's original text. The text of a ROW includes its undeclared fields, so it is
   * kept only if those may be stored.
   */
  private void keep(JsonValues json, ColumnReader column, JsonPaths field) {
    boolean allowed = !json.skippedField() || (keepUndeclared && !field.hasNeverStored());
    sent[column.index()] = allowed ? json.sent() : null;
  }
}
