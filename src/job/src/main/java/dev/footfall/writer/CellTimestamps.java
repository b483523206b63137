package dev.footfall.writer;

import java.util.OptionalLong;
import org.apache.hadoop.hbase.HConstants;

/** Supplies the cell timestamp for each batch. */
interface CellTimestamps {
  /** Lets the region server assign the time of the write. This suits rows that never change. */
  CellTimestamps SERVER_TIME = () -> OptionalLong.of(HConstants.LATEST_TIMESTAMP);

  /**
   * Returns the next timestamp, or empty if the caller must wait and ask again. Throws if no more
   * timestamps will come, as when the lease is lost.
   */
  OptionalLong next();
}
