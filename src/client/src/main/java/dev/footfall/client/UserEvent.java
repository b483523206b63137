package dev.footfall.client;

import dev.footfall.store.event.EventJson;
import dev.footfall.store.event.StoredEvent;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;

/** A stored event. */
public final class UserEvent {
  private final StoredEvent stored;

  UserEvent(StoredEvent stored) {
    this.stored = stored;
  }

  public String user() {
    return stored.event().user();
  }

  public String type() {
    return stored.event().type();
  }

  public Instant time() {
    return Instant.ofEpochMilli(stored.event().time());
  }

  /** The physical columns that are not NULL, with values as in {@link ProfileRow#get(String)}. */
  public Map<String, Object> fields() {
    return Collections.unmodifiableMap(stored.event().values());
  }

  /** What {@code footfall events --json} prints. */
  public String toJson() {
    return EventJson.line(stored);
  }

  /** The same, with the fields that no column declares under {@code meta:undeclared}. */
  public String toJsonWithUndeclared() {
    return EventJson.line(stored, true);
  }

  @Override
  public String toString() {
    return toJson();
  }
}
