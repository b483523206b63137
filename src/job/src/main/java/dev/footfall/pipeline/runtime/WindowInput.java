package dev.footfall.pipeline.runtime;

import dev.footfall.pipeline.wire.WireType;
import dev.footfall.window.AggregateInput;
import dev.footfall.window.RowChange;
import java.util.BitSet;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** A record that a window operator receives: an event, an instruction for one key, or a signal. */
public sealed interface WindowInput {
  TypeInformation<WindowInput> TYPE = new WireType<>(WindowInput.class, new WindowInputCodec());

  String key();

  /**
   * An event from the topic.
   *
   * @param waitingSince the wall time since which the record is known to have been in the topic
   */
  record Live(AggregateInput event, long waitingSince) implements WindowInput {
    @Override
    public String key() {
      return event.key();
    }
  }

  /**
   * A change of a keyed table's row.
   *
   * @param waitingSince as for {@link Live}, or Long.MAX_VALUE if no record in the topic caused it
   */
  record Changed(RowChange change, long waitingSince) implements WindowInput {
    @Override
    public String key() {
      return change.key();
    }
  }

  /** A stored event from a fill, which counts only in the measures at these indexes. */
  record Past(AggregateInput event, BitSet measures) implements WindowInput {
    @Override
    public String key() {
      return event.key();
    }
  }

  /**
   * Says that the key has a stored row, which must be written again even if the key has no state.
   */
  record Rewrite(String key) implements WindowInput {}

  /**
   * Says that the key has a stored row. If the key has no state and an earlier job wrote the row,
   * the row must be deleted.
   */
  record Orphan(String key) implements WindowInput {}

  /**
   * A message for every task. Each sender sends a copy to each key group, with the group's anchor
   * as the key, and {@link Signals} reduces the copies to one.
   */
  sealed interface Signal extends WindowInput {
    Signal to(String anchor, int senders);
  }

  /**
   * The first record that a task receives after each start or restart.
   *
   * @param revision the revision that the view's rows should have
   * @param fresh whether the job has started without state, or is adding stored events to existing
   *     measures of the view
   * @param filling the indexes of the measures that still wait for stored events
   * @param clock the starting value for a view whose clock has none yet
   */
  record Begin(String key, long revision, boolean fresh, BitSet filling, ViewClock.Anchor clock)
      implements Signal {
    @Override
    public Signal to(String anchor, int senders) {
      return new Begin(anchor, revision, fresh, filling, clock);
    }
  }

  /**
   * Says that one of the {@code senders} has no more {@link Past}, {@link Rewrite} or {@link
   * Orphan} records. Each sender says so again after every restart.
   */
  record End(String key, int senders) implements Signal {
    @Override
    public Signal to(String anchor, int newSenders) {
      return new End(anchor, newSenders);
    }
  }
}
