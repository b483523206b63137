package dev.footfall.writer;

import dev.footfall.store.hbase.CellName;
import dev.footfall.store.hbase.RowWrite;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.util.Bytes;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps writes within what HBase accepts. One cell that is too large fails its region's whole
 * batch, and would do so again after every restart.
 */
final class SizeLimits {
  private static final Logger LOG = LoggerFactory.getLogger(SizeLimits.class);
  private static final Pattern REFUSAL = Pattern.compile("exceeds limit of (\\d{1,18}) bytes");
  private static final int DEFAULT_CELL_BYTES = 10 << 20;
  private static final int SHOWN_KEY_BYTES = 100;

  /** HBase finds a row's region by a key that holds the row's key and the table's name. */
  private static final int ROW_KEY_BYTES = HConstants.MAX_ROW_LENGTH - 767;

  private final TableName table;
  private final WriteObserver observer;
  private final AtomicLong cellBytes;

  SizeLimits(TableName table, Configuration client, WriteObserver observer) {
    this.table = table;
    this.observer = observer;
    int limit = client.getInt("hbase.client.keyvalue.maxsize", DEFAULT_CELL_BYTES);
    this.cellBytes = new AtomicLong(limit > 0 ? limit : Long.MAX_VALUE);
  }

  /** Empties the row's oversized cells. Returns false if the row cannot be written at all. */
  boolean fit(RowWrite write) {
    if (write.row().length > ROW_KEY_BYTES) {
      report(write, "is left out, as its key is over " + ROW_KEY_BYTES + " bytes");
      return false;
    }
    long limit = cellBytes.get();
    for (CellName cell : write.emptyCellsOver(limit)) {
      report(write, "has NULL in " + cell + ", as the value is over " + limit + " bytes");
    }
    return true;
  }

  /** Whether this is a server's refusal of a large cell. Only its text tells the server's limit. */
  boolean learnFrom(Throwable error) {
    Matcher refusal = REFUSAL.matcher(ExceptionUtils.getRootCauseMessage(error));
    if (!refusal.find()) {
      return false;
    }
    cellBytes.accumulateAndGet(Long.parseLong(refusal.group(1)), Math::min);
    return true;
  }

  private void report(RowWrite write, String outcome) {
    observer.oversized();
    int shown = Math.min(write.row().length, SHOWN_KEY_BYTES);
    LOG.warn("Row {} of {} {}", Bytes.toStringBinary(write.row(), 0, shown), table, outcome);
  }
}
