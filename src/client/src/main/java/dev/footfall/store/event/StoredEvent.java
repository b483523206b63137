package dev.footfall.store.event;

import dev.footfall.event.Event;
import dev.footfall.store.meta.EventSchema;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.StoredStream;
import org.jspecify.annotations.Nullable;

/**
 * An event that was read from HBase. Its values have the types that they had when it was stored.
 *
 * @param stream the number of its {@link StoredStream}
 * @param key its row key
 * @param table the name of its event table, if the reader has looked that up and it is recorded
 */
@SuppressWarnings("ArrayRecordComponent")
public record StoredEvent(
    Event event, EventSchema schema, int stream, byte[] key, @Nullable String table) {
  public StoredEvent(Event event, EventSchema schema, int stream, byte[] key) {
    this(event, schema, stream, key, null);
  }

  public StoredEvent inTable(@Nullable String name) {
    return new StoredEvent(event, schema, stream, key, name);
  }

  public boolean hasSameUserAndTime(StoredEvent other) {
    return event.time() == other.event.time() && event.user().equals(other.event.user());
  }

  /** This event's stream, or null if the history does not have that stream. */
  public @Nullable StoredStream streamIn(History history) {
    return history.streamOf(stream, schema.topic());
  }

  StoredEvent arrivedAt(long arrival) {
    return arrival == event.arrival()
        ? this
        : new StoredEvent(event.withArrival(arrival, false), schema, stream, key, table);
  }
}
