package dev.footfall.pipeline.source;

import dev.footfall.event.Position;
import dev.footfall.event.RawRecord;
import dev.footfall.pipeline.wire.WireType;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/** What a source hands to the operator that is chained to it. */
public sealed interface Delivery {
  TypeInformation<Delivery> TYPE = WireType.chained(Delivery.class);

  /**
   * A record.
   *
   * @param arrival the broker's append time where the topic has it, else the wall clock
   */
  record Received(RawRecord record, Position position, long arrival) implements Delivery {}

  /**
   * This task now reads a partition. It comes before any of that partition's records.
   *
   * @param start negative for the partition's beginning
   */
  record Assigned(Position start) implements Delivery {}
}
