package dev.footfall.pipeline.intake;

import dev.footfall.config.Settings;
import dev.footfall.event.Decoded;
import dev.footfall.event.Event;
import dev.footfall.event.EventDecoder;
import dev.footfall.event.EventRow;
import dev.footfall.event.Limits;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Reason;
import dev.footfall.event.Rejection;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.window.Contribution;
import dev.footfall.window.Projection;
import dev.footfall.window.ViewKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a record and projects it for every view, on one thread. An event that fails in one view
 * enters none. This is the per-event path.
 */
public final class Admission {
  /** What becomes of a record. */
  public sealed interface Verdict {}

  /** An event, and what it brings to each view; null where it does not enter. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Passed(EventRow row, @Nullable Contribution[] contributions) implements Verdict {}

  /** A record that no view sees. */
  public record Refused(Rejection rejection) implements Verdict {}

  private final List<View> views;
  private final EventDecoder decoder;
  private final List<Projection> projections;

  public Admission(Definitions definitions, Settings settings, ClassLoader userCode) {
    views = definitions.views();
    decoder = new EventDecoder(definitions.events(), settings, userCode);
    projections = views.stream().map(view -> new Projection(view, userCode)).toList();
  }

  public Verdict admit(RawRecord record, long arrival) {
    return project(decoder.decode(record, arrival));
  }

  /** Takes a stored event as the definitions now see it. */
  public Verdict admit(Event stored) {
    return project(decoder.decode(stored));
  }

  /** Projects what a decoder of the same table has made. */
  public Verdict project(Decoded decoded) {
    if (!(decoded instanceof EventRow row)) {
      return new Refused((Rejection) decoded);
    }
    @Nullable Contribution[] contributions = new Contribution[views.size()];
    for (int i = 0; i < contributions.length; i++) {
      Contribution contribution;
      try {
        contribution = projections.get(i).project(row.cells(), row.time());
      } catch (RuntimeException thrownBySql) {
        return refuse(Reason.EXPRESSION, i, thrownBySql.getMessage());
      } catch (StackOverflowError tooDeep) {
        // Java's regular expressions recurse for each repeat of a group.
        return refuse(
            Reason.EXPRESSION, i, tooDeep + ", as from a regular expression on a long text");
      }
      if (contribution != null && !fits(contribution.key(), views.get(i))) {
        return refuse(Reason.TOO_LARGE, i, "a key is longer than " + Limits.KEY_BYTES + " bytes");
      }
      contributions[i] = contribution;
    }
    return new Passed(row, contributions);
  }

  private static boolean fits(String key, View view) {
    return Limits.fitsKey(key)
        || ViewKey.split(key, view.keys().size()).stream().allMatch(Limits::fitsKey);
  }

  private Refused refuse(Reason reason, int view, @Nullable String detail) {
    return new Refused(new Rejection(reason, "view " + views.get(view).name() + ": " + detail));
  }
}
