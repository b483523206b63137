package dev.footfall.event;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An accepted event, in the form that is stored.
 *
 * @param user {@code user_id} as text, or an {@link AnonymousUser}
 * @param id {@code event_id} as text, if it is declared and present
 * @param values the declared physical columns by name, in the declared order, without NULLs
 * @param sent the original text of each value that parsing changed, by column name
 * @param undeclared the record's other JSON fields as one JSON object, if any are kept
 * @param firstOffset the offset in the event's row key. For a resent dead letter, this is the
 *     original record's offset, so that a replay writes the same row.
 * @param arrivalGuessed whether the arrival time is only an estimate from the producer's
 *     timestamps. If the event is already stored, the stored arrival time is then preferred.
 */
public record Event(
    String user,
    String type,
    long time,
    @Nullable String id,
    Map<String, Object> values,
    Map<String, SentValue> sent,
    @Nullable String undeclared,
    Position position,
    long arrival,
    long firstOffset,
    boolean arrivalGuessed) {
  public Event(
      String user,
      String type,
      long time,
      @Nullable String id,
      Map<String, Object> values,
      @Nullable String undeclared,
      Position position,
      long arrival) {
    this(
        user,
        type,
        time,
        id,
        values,
        Map.of(),
        undeclared,
        position,
        arrival,
        position.offset(),
        false);
  }

  public Event withFirstOffset(long offset) {
    return offset == firstOffset
        ? this
        : new Event(
            user,
            type,
            time,
            id,
            values,
            sent,
            undeclared,
            position,
            arrival,
            offset,
            arrivalGuessed);
  }

  public Event withArrival(long instant, boolean guessed) {
    return new Event(
        user, type, time, id, values, sent, undeclared, position, instant, firstOffset, guessed);
  }

  /** Returns the event without its original texts and undeclared fields. */
  public Event declaredOnly() {
    return new Event(user, type, time, id, values, null, position, arrival)
        .withFirstOffset(firstOffset);
  }
}
