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
 * Decodes a record and projects it for every view, on one thread. What fails for an event in one
 * view or feature changes no other. This is the per-event path.
 */
public final class EventEvaluator {
  /** What becomes of a record. */
  public sealed interface Verdict {}

  /**
   * An event.
   *
   * @param contributions what it brings to each view; null where it does not enter
   * @param leftOut the first failure that kept it out of a view or a feature; null if none did
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record Accepted(
      EventRow row, @Nullable AggregateInput[] contributions, @Nullable Rejection leftOut)
      implements Verdict {}

  /** A record that no view sees. */
  public record Rejected(Rejection rejection) implements Verdict {}

  private final List<View> views;
  private final EventDecoder decoder;
  private final List<Projection> projections;

  public EventEvaluator(Definitions definitions, Settings settings, ClassLoader userCode) {
    views = definitions.views();
    decoder = new EventDecoder(definitions.events(), settings, userCode);
    projections = views.stream().map(view -> new Projection(view, userCode)).toList();
  }

  public Verdict admit(RawRecord record, long arrival) {
    return project(decoder.decode(record, arrival));
  }

  /** Projects a row of the same table, such as a stored event's. */
  public Verdict project(Decoded decoded) {
    if (!(decoded instanceof EventRow row)) {
      return new Rejected((Rejection) decoded);
    }
    @Nullable AggregateInput[] contributions = new AggregateInput[views.size()];
    Rejection leftOut = null;
    for (int i = 0; i < contributions.length; i++) {
      Projection projection = projections.get(i);
      AggregateInput contribution = projection.project(row.cells(), row.time());
      boolean tooLong = contribution != null && !fits(contribution.key(), views.get(i));
      contributions[i] = tooLong ? null : contribution;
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
    return new Accepted(row, contributions, leftOut);
  }

  private static boolean fits(String key, View view) {
    return Limits.fitsKey(key)
        || ViewKey.split(key, view.keys().size()).stream().allMatch(Limits::fitsKey);
  }

  private Rejection inView(Reason reason, int view, String detail) {
    return new Rejection(reason, "view " + views.get(view).name() + ", " + detail);
  }
}
