package dev.footfall.store;

import dev.footfall.event.Event;
import dev.footfall.event.Position;
import dev.footfall.feature.EventTable;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Takes stored events as one of today's event tables names their fields. For one thread, and one
 * pass in row-key order.
 */
public final class StoredEvents {
  private final EventTable table;
  private final IdentityHashMap<EventSchema, Map<String, String>> oldNames =
      new IdentityHashMap<>();

  private final Set<Position> ofInstant = new HashSet<>();
  private String user = "";
  private long instant;

  public StoredEvents(EventTable table) {
    this.table = table;
  }

  /** The event, or nothing if it came from another topic or is a record's second copy. */
  public Optional<Event> translate(StoredEvent stored) {
    if (!stored.schema().topic().equals(table.topic()) || !isFirstCopy(stored.event())) {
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

  /** A record that was stored both with and without an event_id has two rows at one instant. */
  private boolean isFirstCopy(Event event) {
    if (event.time() != instant || !event.user().equals(user)) {
      instant = event.time();
      user = event.user();
      ofInstant.clear();
    }
    return event.position().partition() == CutOver.PARTITION || ofInstant.add(event.position());
  }
}
