package dev.footfall.pipeline.fill;

import dev.footfall.eval.ViewInput;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.JoinedRow;
import dev.footfall.history.PastEvent;
import dev.footfall.pipeline.runtime.EvaluatedEvent;
import dev.footfall.pipeline.runtime.JoinInput;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Join;
import dev.footfall.schema.Profile;
import java.util.BitSet;
import java.util.List;
import java.util.Map;

/** Puts stored rows into the form that records from the topic have. */
final class StoredInputs {
  private StoredInputs() {}

  /** Returns a stored version with the values that the current table reads from it. */
  static EvaluatedEvent version(
      int index, EventTable table, PastEvent stored, EventRow row, List<ViewInput> inputs) {
    Event original = stored.stored().event();
    return evaluated(index, stored, row)
        .with(
            row.toEvent(table, original.position(), original.arrival())
                .withFirstOffset(original.firstOffset()),
            inputs);
  }

  /** Whether an event is stored with all that its table's joins read. */
  static boolean isJoined(EventTable table, PastEvent stored, EventRow row) {
    Map<String, JoinedRow> joined = stored.stored().event().joined();
    for (Join join : table.joins()) {
      JoinedRow seen = joined.get(join.id());
      if (seen == null || !seen.fill(join, row.cells())) {
        return false;
      }
    }
    return true;
  }

  /** Returns an event for the joins, which will add it to these measures, by view and branch. */
  static JoinInput.Lookup lookup(
      int index, PastEvent stored, EventRow row, List<List<BitSet>> measures) {
    return new JoinInput.Lookup(
        null,
        evaluated(index, stored, row),
        row.cells(),
        stored.stored().event().joined(),
        Long.MAX_VALUE,
        null,
        new JoinInput.Past(stored.stored().key(), stored.stored().cellTimestamp(), measures));
  }

  private static EvaluatedEvent evaluated(int index, PastEvent stored, EventRow row) {
    return new EvaluatedEvent(
        index,
        row.user(),
        row.id(),
        row.time(),
        stored.position(),
        Profile.NO_EVENT,
        null,
        List.of());
  }
}
