package dev.footfall.pipeline.runtime;

import dev.footfall.eval.ViewInput;
import dev.footfall.event.Event;
import dev.footfall.event.Position;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An event that the intake operator has decoded and evaluated, on its way to the user operator.
 *
 * @param table the index of its event table in the definitions
 * @param waitingSince the wall time since which the record is known to have been in the topic
 * @param event the event with all its values; null unless the job outputs events or must compare
 *     this event with backfilled ones. A version of a keyed table always has it.
 */
public record EvaluatedEvent(
    int table,
    String user,
    @Nullable String id,
    long time,
    Position position,
    long waitingSince,
    @Nullable Event event,
    List<ViewInput> inputs)
    implements UserInput {

  /** Wraps a version that the job sends again. */
  public static EvaluatedEvent of(int table, Event version, List<ViewInput> inputs) {
    return new EvaluatedEvent(
        table,
        version.user(),
        null,
        version.time(),
        version.position(),
        version.arrival(),
        version,
        inputs);
  }

  /** Returns this record with another form of the event, whose time it takes, and other inputs. */
  public EvaluatedEvent with(@Nullable Event other, List<ViewInput> otherInputs) {
    return new EvaluatedEvent(
        table,
        user,
        id,
        other == null ? time : other.time(),
        position,
        waitingSince,
        other,
        otherInputs);
  }

  /**
   * Returns the earliest instant at which the event is known to have existed. An erasure with a
   * later instant covers the event.
   */
  public long knownSince() {
    return Math.min(Math.min(time, waitingSince), event == null ? Long.MAX_VALUE : event.arrival());
  }
}
