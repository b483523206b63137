package dev.footfall.client;

import dev.footfall.store.event.EventJson;
import dev.footfall.store.event.StoredEvent;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;

/** One stored event of a user, as an {@link Events} query read it. */
public final class UserEvent {
  private final StoredEvent stored;

  UserEvent(StoredEvent stored) {
    this.stored = stored;
  }

  /** Returns the event's {@code user_id} as text. */
  public String user() {
    return stored.event().user();
  }

  /** Returns the event's {@code event_type} as text. */
  public String type() {
    return stored.event().type();
  }

  /**
   * Returns the name that the event's table had when the event was stored. It is empty if the
   * pipeline that stored it has not been upgraded to table layout 2.
   */
  public Optional<String> table() {
    return Optional.ofNullable(stored.table());
  }

  /** Returns the event's {@code event_time}. */
  public Instant time() {
    return Instant.ofEpochMilli(stored.event().time());
  }

  /**
   * Returns the event's columns by name, without computed columns and NULL values. The values have
   * the classes that {@link ProfileRow#get(String)} lists.
   */
  public Map<String, Object> fields() {
    return Collections.unmodifiableMap(stored.event().values());
  }

  /** Returns the event as one line of JSON, as {@code footfall events --json} prints it. */
  public String toJson() {
    return EventJson.line(stored);
  }

  /**
   * Like {@link #toJson}, but adds the record's fields that no column declares, under {@code
   * meta:undeclared}. They can hold anything that a producer sent.
   */
  public String toJsonWithUndeclared() {
    return EventJson.line(stored, true);
  }

  /**
   * Like {@link #toJson} or {@link #toJsonWithUndeclared}, but adds the SQL type of each of its
   * {@link #fields} under {@code meta:types}.
   */
  public String toJsonWithTypes(boolean withUndeclared) {
    return EventJson.lineWithTypes(stored, withUndeclared);
  }

  @Override
  public String toString() {
    return toJson();
  }
}
