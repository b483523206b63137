package dev.footfall.pipeline.runtime;

import dev.footfall.pipeline.wire.WireType;
import dev.footfall.window.AggregateInput;
import java.util.BitSet;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** Something for a window operator to do to one key. */
public sealed interface WindowInput {
  TypeInformation<WindowInput> TYPE = new WireType<>(WindowInput.class, new WindowInputCodec());

  String key();

  /**
   * An event from the topic.
   *
   * @param waitingSince the wall time since which it is known to have been there
   */
  record Live(AggregateInput event, long waitingSince) implements WindowInput {
    @Override
    public String key() {
      return event.key();
    }
  }

  /** A stored event, for the measures at these places alone. */
  record Past(AggregateInput event, BitSet measures) implements WindowInput {
    @Override
    public String key() {
      return event.key();
    }
  }

  /** The key has a row, which must be written again even if the key has no state. */
  record Rewrite(String key) implements WindowInput {}

  /** The key has a row, which must go if it is an earlier job's and the key has no state. */
  record Orphan(String key) implements WindowInput {}

  /**
   * Something for every task. Each sender sends one to each key group, under the group's anchor.
   */
  sealed interface Signal extends WindowInput {
    Signal to(String anchor, int senders);
  }

  /**
   * Comes before all else in each attempt.
   *
   * @param revision the one that the view's rows should have
   * @param fresh whether the job has started with no state
   * @param filling the places of the measures that still await stored events
   * @param clock for a view that has none yet
   */
  record Begin(String key, long revision, boolean fresh, BitSet filling, ViewClock.Anchor clock)
      implements Signal {
    @Override
    public Signal to(String anchor, int senders) {
      return new Begin(anchor, revision, fresh, filling, clock);
    }
  }

  /**
   * One of so many senders has no more {@link Past} or {@link Rewrite}. It says so in each attempt.
   */
  record End(String key, int senders) implements Signal {
    @Override
    public Signal to(String anchor, int newSenders) {
      return new End(anchor, newSenders);
    }
  }
}
