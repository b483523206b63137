package dev.footfall.event;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An accepted event, as it is stored.
 *
 * @param user {@code user_id} as text
 * @param id {@code event_id} as text, if it is declared and present
 * @param values the declared physical columns by name, in the declared order, without NULLs
 * @param undeclared the record's other JSON fields as one JSON object, if any are kept
 * @param arrival the broker's append time where the topic has it, else the wall clock
 * @param firstOffset the offset in its row key: for a dead letter that was sent again, the
 *     original's, so that a replay writes the same row
 */
public record Event(
    String user,
    String type,
    long time,
    @Nullable String id,
    Map<String, Object> values,
    @Nullable String undeclared,
    Position position,
    long arrival,
    long firstOffset) {
  public Event(
      String user,
      String type,
      long time,
      @Nullable String id,
      Map<String, Object> values,
      @Nullable String undeclared,
      Position position,
      long arrival) {
    this(user, type, time, id, values, undeclared, position, arrival, position.offset());
  }

  public Event firstAt(long offset) {
    return offset == firstOffset
        ? this
        : new Event(user, type, time, id, values, undeclared, position, arrival, offset);
  }
}
