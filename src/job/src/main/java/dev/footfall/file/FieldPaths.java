package dev.footfall.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.footfall.event.BadRecord;
import dev.footfall.format.ChangeRecords;
import dev.footfall.format.EventArray;
import dev.footfall.format.JsonSyntax;
import dev.footfall.format.tree.Trees;
import dev.footfall.schema.Column;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Lists the dotted paths of the fields that a JSON record or a Parquet file has. */
final class FieldPaths {
  /** What a field holds, as far as it matters to a path that continues into the field. */
  enum Content {
    /** Text that is, or may be, a JSON object. A path does not lead into it. */
    TEXT,
    /** An array that is not empty. PHP writes an empty object as an empty array. */
    ARRAY,
    /** A Parquet map, which may have any key. */
    MAP,
    OTHER
  }

  private FieldPaths() {}

  /** Lists the fields of a record's events, which are in the array at a path if one is given. */
  static void ofJson(byte[] record, @Nullable String eventArray, BiConsumer<String, Content> out) {
    List<byte[]> events = List.of(record);
    try {
      events = eventArray == null ? events : EventArray.split(record, eventArray);
    } catch (BadRecord ignored) {
      // The record's own fields then show what is wrong.
    }
    events.forEach(event -> ofJson(event, out));
  }

  /** Lists the fields of the rows in a change log's record. */
  static void ofChange(byte[] record, BiConsumer<String, Content> out) {
    try {
      ChangeRecords.rows(JsonSyntax.value(record))
          .forEach(row -> ofJson(Trees.json(row).getBytes(UTF_8), out));
    } catch (BadRecord ignored) {
      // The decoder rejects this record, with the reason.
    }
  }

  /** Returns the columns of the rows in a file of Debezium's events, or those of any other file. */
  static List<Column> rowOf(List<Column> columns) {
    Map<String, ValueType> types = new HashMap<>();
    columns.forEach(column -> types.put(column.name(), column.type()));
    ValueType row = types.get("after");
    return row == null || !types.containsKey("op")
        ? columns
        : IntStream.range(0, row.names().size())
            .mapToObj(i -> new Column(row.names().get(i), row.child(i)))
            .toList();
  }

  private static void ofJson(byte[] record, BiConsumer<String, Content> out) {
    try (JsonParser parser = JsonSyntax.PARSERS.createParser(record)) {
      if (parser.nextToken() == JsonToken.START_OBJECT) {
        ofObject(parser, "", out);
      }
    } catch (IOException ignored) {
      // The decoder rejects this record, with the reason.
    }
  }

  static void ofColumns(
      List<Column> columns, @Nullable String eventArray, BiConsumer<String, Content> out) {
    columns.forEach(column -> ofType(column.name(), column.type(), eventArray, out));
  }

  /** Lists a field, and the fields of the ROWs inside it. */
  static void ofType(
      String path,
      ValueType declared,
      @Nullable String eventArray,
      BiConsumer<String, Content> out) {
    boolean holdsEvents =
        declared.kind() == ValueType.Kind.ARRAY && path.equalsIgnoreCase(eventArray);
    ValueType type = holdsEvents ? declared.child(0) : declared;
    out.accept(
        path,
        switch (type.kind()) {
          case STRING -> Content.TEXT;
          case ARRAY -> Content.ARRAY;
          case MAP -> Content.MAP;
          default -> Content.OTHER;
        });
    for (int i = 0; i < type.names().size(); i++) {
      ofType(path + "." + type.names().get(i), type.child(i), eventArray, out);
    }
  }

  private static void ofObject(JsonParser parser, String prefix, BiConsumer<String, Content> out)
      throws IOException {
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      String path = prefix.isEmpty() ? name : prefix + name;
      JsonToken token = parser.nextToken();
      if (token == JsonToken.START_ARRAY) {
        Content content = Content.OTHER;
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          content = Content.ARRAY;
          parser.skipChildren();
        }
        out.accept(path, content);
      } else if (token == JsonToken.START_OBJECT) {
        out.accept(path, Content.OTHER);
        ofObject(parser, path + ".", out);
      } else {
        out.accept(path, parser.getText().startsWith("{") ? Content.TEXT : Content.OTHER);
      }
    }
  }
}
