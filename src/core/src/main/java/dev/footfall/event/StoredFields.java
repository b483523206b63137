package dev.footfall.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.feature.EventTable;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads a stored event under a table that may have changed since. A column takes the stored value
 * of its name, converted to today's type, or else its source among the undeclared fields.
 */
final class StoredFields {
  private final List<Slot> slots;
  private final JsonFormat undeclared;
  private final Scalars scalars;

  StoredFields(List<Slot> slots, EventTable table) {
    this.slots = slots;
    this.undeclared = new JsonFormat(slots, true);
    this.scalars = new Scalars(NumberSpelling.UNSTATED, new UsualTimes(table.zone()), table.zone());
  }

  /** Fills the cells, and returns the fields that are still undeclared. */
  @Nullable String read(Event event, @Nullable Object[] cells) {
    String json = event.undeclared();
    String rest = json == null ? null : undeclared.read(json.getBytes(UTF_8), cells);
    for (Slot slot : slots) {
      Object stored =
          slot.name().equals(EventTable.EVENT_TIME)
              ? Instant.ofEpochMilli(event.time())
              : event.values().get(slot.name());
      try {
        if (stored != null) {
          cells[slot.index()] = convert(stored, slot.type());
        }
      } catch (BadRecord e) {
        throw e.in(slot.name());
      }
    }
    return rest;
  }

  private @Nullable Object convert(@Nullable Object value, ValueType type) {
    if (value == null) {
      return null;
    } else if (value instanceof Instant time
        && type.equals(ValueType.INSTANT)
        && time.getNano() % 1_000_000 == 0) {
      return time;
    } else if (value instanceof List<?> list) {
      return convertList(list, type);
    } else if (value instanceof Map<?, ?> map) {
      return convertMap(map, type);
    }
    return scalars.fromText(ValueText.format(value), type);
  }

  private Object convertList(List<?> list, ValueType type) {
    boolean row = type.kind() == ValueType.Kind.ROW;
    if (row ? list.size() != type.children().size() : type.kind() != ValueType.Kind.ARRAY) {
      throw BadRecord.wrongType(list.toString(), "is not " + type);
    }
    List<@Nullable Object> converted = new ArrayList<>();
    for (Object element : list) {
      converted.add(convert(element, type.child(row ? converted.size() : 0)));
    }
    return converted;
  }

  private Object convertMap(Map<?, ?> map, ValueType type) {
    if (type.kind() != ValueType.Kind.MAP) {
      throw BadRecord.wrongType(map.toString(), "is not " + type);
    }
    Map<@Nullable Object, @Nullable Object> converted = new LinkedHashMap<>();
    map.forEach(
        (key, value) -> converted.put(convert(key, type.child(0)), convert(value, type.child(1))));
    return converted;
  }
}
