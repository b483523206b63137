package dev.footfall.pipeline.source;

import dev.footfall.event.Position;
import dev.footfall.event.RawRecord;
import dev.footfall.pipeline.wire.WireType;
import java.util.function.LongConsumer;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * What a source emits to the operator that is chained to it: either a record, or the announcement
 * that the task has been assigned a partition.
 */
public sealed interface SourceRecord {
  TypeInformation<SourceRecord> TYPE = WireType.chained(SourceRecord.class);

  /**
   * A record that the source has read.
   *
   * @param table the index of its event table in the definitions
   * @param arrival the broker's append time if the topic uses append times, and otherwise the
   *     wall-clock time at which the record was read
   * @param producerTimestamp the producer's timestamp, or -1 if the record has an append time or
   *     was read directly from a file
   */
  record Received(
      int table, RawRecord record, Position position, long arrival, long producerTimestamp)
      implements SourceRecord {
    public static final long NO_PRODUCER_TIMESTAMP = -1;

    public Received(int table, RawRecord record, Position position, long arrival) {
      this(table, record, position, arrival, NO_PRODUCER_TIMESTAMP);
    }

    /**
     * Describes where the record came from: its file and line, or else its partition and offset.
     */
    public String place() {
      String origin = record.origin();
      return origin != null ? origin : RawRecord.originAt(position);
    }
  }

  /** Hands over the gate of a source that reads joined tables, before any of their records. */
  record Gate(JoinGate gate) implements SourceRecord {}

  /**
   * Announces that this task has been assigned a partition. The announcement comes before any of
   * the partition's records.
   *
   * @param table the index of the event table in the definitions
   * @param start the first position that the task will read
   * @param backlogEnd the partition's end offset when it was assigned, so the records below it were
   *     already waiting. It is 0 in a job that stores no events.
   * @param advanceOffset moves the source's checkpointed offset forward. Call it only if the
   *     skipped offsets hold no records, but only transaction markers or aborted writes.
   */
  record Assigned(
      int table, String topic, Position start, long backlogEnd, LongConsumer advanceOffset)
      implements SourceRecord {}
}
