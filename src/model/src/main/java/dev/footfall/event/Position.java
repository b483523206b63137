package dev.footfall.event;

import java.io.Serializable;

/** The partition and offset of a record in the event table's topic. */
public record Position(int partition, long offset) implements Serializable {
  @Override
  public String toString() {
    return partition + "@" + offset;
  }
}
