package dev.footfall.store;

import dev.footfall.event.Event;
import dev.footfall.feature.EventTable;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** Takes stored events as one of today's event tables names their fields. For one thread. */
public final class StoredEvents {
  private final EventTable table;
  private final IdentityHashMap<EventSchema, Map<String, String>> oldNames =
      new IdentityHashMap<>();

  public StoredEvents(EventTable table) {
    this.table = table;
  }

  /** The event, or nothing if it came from another topic. */
  public Optional<Event> translate(StoredEvent stored) {
    if (!stored.schema().topic().equals(table.topic())) {
      return Optional.empty();
    }
    Event event = stored.event();
    Map<String, Object> values = new LinkedHashMap<>();
    oldNames
        .computeIfAbsent(stored.schema(), this::oldNames)
        .forEach((name, old) -> values.compute(name, (key, none) -> event.values().get(old)));
    return Optional.of(
        new Event(
            event.user(),
            event.type(),
            event.time(),
            event.id(),
            values,
            event.undeclared(),
            event.position(),
            event.arrival()));
  }

  private Map<String, String> oldNames(EventSchema schema) {
    Map<String, String> names = new LinkedHashMap<>();
    table
        .fields()
        .forEach(field -> schema.column(field).ifPresent(old -> names.put(field.name(), old)));
    return names;
  }
}
