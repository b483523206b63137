package dev.footfall.event;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An accepted event, or a {@link Version} of a keyed table's row, in the form that is stored.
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
 * @param version null unless the table is keyed
 * @param joined what the event has seen through its table's joins, by the join's id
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
    boolean arrivalGuessed,
    @Nullable Version version,
    Map<String, JoinedRow> joined) {

  /** Creates an event that has not been joined. */
  public Event(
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
    this(
        user,
        type,
        time,
        id,
        values,
        sent,
        undeclared,
        position,
        arrival,
        firstOffset,
        arrivalGuessed,
        null,
        Map.of());
  }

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
            arrivalGuessed,
            version,
            joined);
  }

  public Event withArrival(long instant, boolean guessed) {
    return new Event(
        user,
        type,
        time,
        id,
        values,
        sent,
        undeclared,
        position,
        instant,
        firstOffset,
        guessed,
        version,
        joined);
  }

  public Event withJoined(Map<String, JoinedRow> rows) {
    return new Event(
        user,
        type,
        time,
        id,
        values,
        sent,
        undeclared,
        position,
        arrival,
        firstOffset,
        arrivalGuessed,
        version,
        rows);
  }

  /** Returns the event without its original texts and undeclared fields. */
  public Event declaredOnly() {
    return new Event(
        user,
        type,
        time,
        id,
        values,
        Map.of(),
        null,
        position,
        arrival,
        firstOffset,
        false,
        version,
        joined);
  }

  /**
   * Returns the {@link Version#order} of a keyed table's record. A resent copy has its original's.
   */
  public byte[] order() {
    return Objects.requireNonNull(version).order(time, firstPosition());
  }

  /** Returns a version with its final time, as {@link Version#timeAfter} gives it. */
  public Event timedAfter(byte @Nullable [] newestOrder) {
    Version its = Objects.requireNonNull(version);
    if (its.timing() == Version.Timing.FINAL) {
      return this;
    }
    long settled = its.timeAfter(newestOrder, time, firstPosition());
    // A snapshot's row that comes again after a change must not replace the first snapshot's.
    boolean outdated =
        its.timing() == Version.Timing.SNAPSHOT
            && settled == Version.ALL_TIME
            && newestOrder != null
            && Version.timeOf(newestOrder) > settled;
    return with(
        settled,
        values,
        new Version(
            its.deleted(),
            outdated ? Version.NO_SEQUENCE : its.sequence(),
            Version.Timing.FINAL,
            0,
            its.unchanged(),
            its.owner(),
            its.formerKey()));
  }

  /** Returns a version whose unchanged columns have the values of the version before it. */
  public Event completedFrom(Map<String, Object> previous) {
    Version its = Objects.requireNonNull(version);
    if (its.unchanged().isEmpty()) {
      return this;
    }
    Map<String, Object> all = new LinkedHashMap<>(values);
    its.unchanged().forEach(column -> all.compute(column, (name, unset) -> previous.get(name)));
    return with(
        time,
        all,
        new Version(
            its.deleted(), its.sequence(), its.timing(), its.observedAt(), Set.of(), its.owner()));
  }

  /** Returns a version with other values. */
  public Event withValues(Map<String, Object> others) {
    return with(time, others, Objects.requireNonNull(version));
  }

  private Position firstPosition() {
    return new Position(position.partition(), firstOffset, position.index());
  }

  private Event with(long otherTime, Map<String, Object> otherValues, Version other) {
    return new Event(
        user,
        type,
        otherTime,
        id,
        otherValues,
        sent,
        undeclared,
        position,
        arrival,
        firstOffset,
        arrivalGuessed,
        other,
        joined);
  }
}
