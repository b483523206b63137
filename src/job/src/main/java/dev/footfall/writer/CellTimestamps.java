package dev.footfall.writer;

import java.util.OptionalLong;
import org.apache.hadoop.hbase.HConstants;

/** The source of each batch's cell timestamp. */
interface CellTimestamps {
  /** For rows that never change: the region server stamps them with the time of the write. */
  CellTimestamps SERVER_TIME = () -> OptionalLong.of(HConstants.LATEST_TIMESTAMP);

  /** The next stamp, or nothing if the writer must wait for one. Throws if there will be none. */
  OptionalLong next();
}
