package dev.footfall.pipeline.runtime;

import dev.footfall.eval.JoinKeys;
import dev.footfall.event.JoinedRow;
import dev.footfall.event.Reason;
import dev.footfall.event.Rejection;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Join;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Addresses one table's events to their joins. An instance is for one thread. */
public final class Lookups {
  private final List<Join> joins;
  private final List<JoinKeys> keys;

  public Lookups(EventTable table, ClassLoader userCode) {
    joins = table.joins();
    keys = joins.stream().map(join -> new JoinKeys(join, userCode)).toList();
  }

  /**
   * Returns the event with the key that a stage must look up. It has none if a column of the key is
   * NULL or throws, or if the event is stored with all that it saw there. This is the per-event
   * path.
   */
  public JoinInput.Lookup forStage(int stage, JoinInput.Lookup event, Consumer<Rejection> failed) {
    @Nullable String key = null;
    JoinedRow seen = event.joined().get(joins.get(stage).id());
    if (seen == null || !seen.fill(joins.get(stage), event.cells())) {
      key = keys.get(stage).of(event.cells());
      String failure = keys.get(stage).failure();
      if (failure != null) {
        failed.accept(new Rejection(Reason.EXPRESSION, failure));
      }
    }
    return new JoinInput.Lookup(
        key,
        event.evaluated(),
        event.cells(),
        event.joined(),
        event.appendedAt(),
        event.origin(),
        event.past());
  }
}
