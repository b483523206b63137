package dev.footfall.store.event;

import dev.footfall.event.Event;
import dev.footfall.event.SentValue;
import dev.footfall.event.Version;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.EventSchema;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.StoredStream;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An event that was read from HBase. Its values have the types that they had when it was stored.
 *
 * @param stream the number of its {@link StoredStream}
 * @param key its row key
 * @param table the name of its event table, if the reader has looked that up and it is recorded
 * @param cellTimestamp the timestamp of its source cell, from which its TTL counts
 */
@SuppressWarnings("ArrayRecordComponent")
public record StoredEvent(
    Event event,
    EventSchema schema,
    int stream,
    byte[] key,
    @Nullable String table,
    long cellTimestamp) {
  public StoredEvent(Event event, EventSchema schema, int stream, byte[] key) {
    this(event, schema, stream, key, null, 0);
  }

  public StoredEvent inTable(@Nullable String name) {
    return new StoredEvent(event, schema, stream, key, name, cellTimestamp);
  }

  public StoredEvent with(Event other) {
    return new StoredEvent(other, schema, stream, key, table, cellTimestamp);
  }

  /** Whether this is a version that deletes its key. */
  public boolean isDeletion() {
    Version version = event.version();
    return version != null && version.deleted();
  }

  /** Whether the event's user, or the version's owner, has been erased since. */
  public boolean isErased(Erasures erasures) {
    Version version = event.version();
    String user = version == null ? event.user() : version.owner();
    return user != null && erasures.covers(user, Math.min(event.time(), event.arrival()));
  }

  /** Returns a version as the deletion of its key, with no other value and no owner. */
  public StoredEvent asDeletion() {
    Map<String, Object> values = new LinkedHashMap<>(event.values());
    values.keySet().retainAll(schema.primaryKey());
    Map<String, SentValue> sent = new HashMap<>(event.sent());
    sent.keySet().retainAll(schema.primaryKey());
    return with(
        new Event(
            event.user(),
            event.type(),
            event.time(),
            null,
            values,
            sent,
            null,
            event.position(),
            event.arrival(),
            event.firstOffset(),
            false,
            Version.of(true, Objects.requireNonNull(event.version()).sequence(), null),
            Map.of()));
  }

  public boolean hasSameUserAndTime(StoredEvent other) {
    return event.time() == other.event.time() && event.user().equals(other.event.user());
  }

  /** This event's stream, or null if the history does not have that stream. */
  public @Nullable StoredStream streamIn(History history) {
    return history.streamOf(stream, schema.topic());
  }

  StoredEvent arrivedAt(long arrival) {
    return arrival == event.arrival() ? this : with(event.withArrival(arrival, false));
  }
}
