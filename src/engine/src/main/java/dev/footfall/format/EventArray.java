package dev.footfall.format;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.footfall.event.BadRecord;
import dev.footfall.event.Limits;
import dev.footfall.event.Reason;
import dev.footfall.format.tree.Trees;
import dev.footfall.value.ByteWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Splits a record that holds an array of events. Each event is read as the whole record would be,
 * if it had that event's element in place of the array.
 */
public final class EventArray {
  /** The path of a record that is itself the array. */
  private static final String ROOT = "$";

  private EventArray() {}

  /** Returns a JSON record for each event, or throws {@link BadRecord}. */
  public static List<byte[]> split(byte[] record, String path) {
    try (JsonValues json = new JsonValues(record)) {
      JsonParser parser = json.parser();
      parser.nextToken();
      if (!(path.equals(ROOT) || seek(parser, path)) || parser.hasToken(JsonToken.VALUE_NULL)) {
        throw missing(path);
      } else if (parser.hasToken(JsonToken.START_OBJECT)) {
        return List.of(record);
      } else if (!parser.hasToken(JsonToken.START_ARRAY)) {
        throw notAnArray(path);
      }
      byte[] before = Arrays.copyOf(record, json.start());
      List<byte[]> elements = new ArrayList<>();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        elements.add(json.verbatim());
      }
      byte[] after = Arrays.copyOfRange(record, json.start() + 1, record.length);
      while (!parser.getParsingContext().inRoot()) {
        parser.nextToken();
      }
      json.requireEnd();
      requireWithinLimits(path, elements.size(), before.length + after.length);
      return elements.stream()
          .map(it -> new ByteWriter().write(before).write(it).write(after).toArray())
          .toList();
    } catch (IOException e) {
      throw JsonSyntax.explain(e);
    }
  }

  /** Returns a supplier of each event's tree. They all change and return the given tree. */
  static List<Supplier<Map<String, @Nullable Object>>> split(
      Map<String, @Nullable Object> record, String path) {
    if (path.equals(ROOT)) {
      return List.of(() -> record);
    }
    Map.Entry<String, @Nullable Object> field =
        Trees.find(record, path)
            .filter(it -> it.getValue() != null)
            .orElseThrow(() -> missing(path));
    if (field.getValue() instanceof Map) {
      return List.of(() -> record);
    }
    if (!(field.setValue(null) instanceof List<?> elements)) {
      throw notAnArray(path);
    }
    requireWithinLimits(path, elements.size(), Trees.json(record).length());
    List<Supplier<Map<String, @Nullable Object>>> events = new ArrayList<>();
    for (Object element : elements) {
      events.add(
          () -> {
            field.setValue(element);
            return record;
          });
    }
    return events;
  }

  /** Moves from the start of an object to the value at a path, and returns whether there is one. */
  private static boolean seek(JsonParser parser, String path) throws IOException {
    if (!parser.hasToken(JsonToken.START_OBJECT)) {
      return false;
    }
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      parser.nextToken();
      if (name.equalsIgnoreCase(path)
          || (path.regionMatches(true, 0, name + ".", 0, name.length() + 1)
              && seek(parser, path.substring(name.length() + 1)))) {
        return true;
      }
      parser.skipChildren();
    }
    return false;
  }

  private static void requireWithinLimits(String path, int events, long sharedBytes) {
    if (events > Limits.EVENTS_IN_RECORD) {
      throw new BadRecord(Reason.TOO_LARGE, "more than " + Limits.EVENTS_IN_RECORD + " events")
          .in(path);
    } else if (events * sharedBytes > Limits.REPEATED_BYTES) {
      throw new BadRecord(
              Reason.TOO_LARGE,
              "%s events share %s bytes of other fields, which is more than %s bytes in all"
                  .formatted(events, sharedBytes, Limits.REPEATED_BYTES))
          .in(path);
    }
  }

  private static BadRecord missing(String path) {
    return new BadRecord(Reason.MISSING_VALUE, path + ", the array of events, is missing");
  }

  private static BadRecord notAnArray(String path) {
    return new BadRecord(Reason.WRONG_TYPE, path + " is not an array of events");
  }
}
