package dev.footfall.pipeline.source;

import dev.footfall.event.Position;
import dev.footfall.event.RawRecord;
import dev.footfall.pipeline.wire.WireType;
import java.util.function.LongConsumer;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** What a source hands to the operator that is chained to it. */
public sealed interface SourceRecord {
  TypeInformation<SourceRecord> TYPE = WireType.chained(SourceRecord.class);

  /**
   * A record.
   *
   * @param arrival the broker's append time where the topic has it, else the wall clock
   * @param created the producer's timestamp, where the topic has that instead
   */
  record Received(RawRecord record, Position position, long arrival, long created)
      implements SourceRecord {
    public static final long NOT_CREATED = -1;

    public Received(RawRecord record, Position position, long arrival) {
      this(record, position, arrival, NOT_CREATED);
    }

    /** Its file and line if it came from a file, and otherwise its place in the topic. */
    public String place() {
      String origin = record.origin();
      return origin != null
          ? origin
          : "partition " + position.partition() + ", offset " + position.offset();
    }
  }

  /**
   * This task now reads a partition. It comes before any of that partition's records.
   *
   * @param start negative for the partition's beginning
   * @param backlog the records below this offset were there before the task began to read
   * @param passed takes an offset below which all that the task has not been handed is no record,
   *     such as a commit marker
   */
  record Assigned(Position start, long backlog, LongConsumer passed) implements SourceRecord {}
}
