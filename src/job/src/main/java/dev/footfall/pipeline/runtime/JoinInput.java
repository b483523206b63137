package dev.footfall.pipeline.runtime;

import dev.footfall.event.JoinedRow;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A record that only the join operators receive. Its {@code user} is the key that routes it. */
public sealed interface JoinInput extends UserInput {

  /**
   * An event on its way through its table's joins. Its views are evaluated after the last.
   *
   * @param key the key to look up next, or null if the next join needs no lookup
   * @param evaluated has no inputs yet
   * @param cells the event row, with the cells of the joins so far. The array is changed in place.
   * @param joined what the event has seen, by the join's id
   * @param appendedAt when the event reached Kafka by the broker's clock, or Long.MAX_VALUE if that
   *     is not known. It sees no version that is known to have come later.
   * @param origin the event's file and line, if it has them
   * @param past null unless a fill has read the event
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Lookup(
      @Nullable String key,
      EvaluatedEvent evaluated,
      @Nullable Object[] cells,
      Map<String, JoinedRow> joined,
      long appendedAt,
      @Nullable String origin,
      @Nullable Past past)
      implements JoinInput {
    @Override
    public String user() {
      return key == null ? evaluated.user() : key;
    }
  }

  /**
   * Where a stored event is, and what a fill wants of it.
   *
   * @param measures the indexes of the measures to fill, by view and branch
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Past(byte[] rowKey, long cellTimestamp, List<List<BitSet>> measures) {}

  /**
   * A version of a joined table.
   *
   * @param appendedAt when it reached Kafka by the broker's clock, or 0 if every event may see it
   * @param stored whether a fill has read it, so that it goes no further than the joins
   */
  record Version(EvaluatedEvent evaluated, long appendedAt, boolean stored) implements JoinInput {
    @Override
    public String user() {
      return evaluated.user();
    }
  }

  /**
   * Says how far one sender has passed on the joined tables. Each task of the next stage gets a
   * copy.
   *
   * @param upTo a wall time such that every version which reached Kafka before it has been sent
   * @param partitions how many partitions of joined tables the sender has been assigned
   * @param allPartitions how many all senders must have before their times mean anything
   */
  record Progress(String user, int sender, long upTo, int partitions, int allPartitions)
      implements JoinInput {}
}
