package dev.footfall.event;

import java.io.Serializable;

/** Where a record lies in the event table's topic. */
public record Position(int partition, long offset) implements Serializable {
  @Override
  public String toString() {
    return partition + "@" + offset;
  }
}
