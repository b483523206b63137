package dev.footfall.event;

import java.io.Serializable;

/**
 * The partition and offset of a record in the event table's topic.
 *
 * @param index which of the record's events is meant, counted from 0
 */
public record Position(int partition, long offset, int index) implements Serializable {
  public Position(int partition, long offset) {
    this(partition, offset, 0);
  }

  /** Returns the position of one of the record's events. */
  public Position ofEvent(int other) {
    return other == index ? this : new Position(partition, offset, other);
  }

  @Override
  public String toString() {
    return partition + "@" + offset + (index == 0 ? "" : "#" + index);
  }
}
