package dev.footfall.eval;

import dev.footfall.config.Settings;
import dev.footfall.event.Decoded;
import dev.footfall.event.EventRow;
import dev.footfall.event.Limits;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Reason;
import dev.footfall.event.Rejection;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.format.EventDecoder;
import dev.footfall.schema.ViewKey;
import dev.footfall.window.AggregateInput;
import dev.footfall.window.Projection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a record and projects it for every view. A failure in one view or feature does not affect
 * the others. An instance is for one thread. This is the per-event path.
 */
public final class EventEvaluator {
  /** The outcome of evaluating a record. */
  public sealed interface Outcome {}

  /**
   * An accepted event. Its array has the input for each view, or null for a view that the event
   * does not enter.
   *
   * @param leftOut the first failure that kept the event out of a view or a feature, or null
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record Accepted(
      EventRow row, @Nullable AggregateInput[] viewInputs, @Nullable Rejection leftOut)
      implements Outcome {}

  /** A rejected record, which enters no view. */
  public record Rejected(Rejection rejection) implements Outcome {}

  private final List<View> views;
  private final EventDecoder decoder;
  private final List<Projection> projections;

  public EventEvaluator(Definitions definitions, Settings settings, ClassLoader userCode) {
    views = definitions.views();
    decoder = new EventDecoder(definitions.events(), settings, userCode);
    projections = views.stream().map(view -> new Projection(view, userCode)).toList();
  }

  public Outcome evaluate(RawRecord record, long arrival) {
    return project(decoder.decode(record, arrival));
  }

  /** Projects a row of the same table, such as a stored event's. */
  public Outcome project(Decoded decoded) {
    if (!(decoded instanceof EventRow row)) {
      return new Rejected((Rejection) decoded);
    }
    @Nullable AggregateInput[] inputs = new AggregateInput[views.size()];
    Rejection leftOut = null;
    for (int i = 0; i < inputs.length; i++) {
      Projection projection = projections.get(i);
      AggregateInput input = projection.project(row.cells(), row.time());
      boolean tooLong = input != null && !fits(input.key(), views.get(i));
      inputs[i] = tooLong ? null : input;
      String failure = projection.failure();
      if (leftOut == null && tooLong) {
        leftOut =
            inView(
                Reason.TOO_LARGE,
                i,
                "GROUP BY: a key is longer than " + Limits.KEY_BYTES + " bytes");
      } else if (leftOut == null && failure != null) {
        leftOut = inView(Reason.EXPRESSION, i, failure);
      }
    }
    return new Accepted(row, inputs, leftOut);
  }

  private static boolean fits(String key, View view) {
    return Limits.fitsKey(key)
        || ViewKey.split(key, view.keys().size()).stream().allMatch(Limits::fitsKey);
  }

  private Rejection inView(Reason reason, int view, String detail) {
    return new Rejection(reason, "view " + views.get(view).name() + ", " + detail);
  }
}
