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
 * Keeps cells and row keys within HBase's size limits. One oversized cell fails the whole batch for
 * its region. The job would write the same cell after every restart, and so never recover.
 *
 * <p>The cell limit starts as the client's {@code hbase.client.keyvalue.maxsize}. A region server
 * may enforce a lower limit, which the client cannot query, so this class also learns the limit
 * from the server's error.
 */
final class SizeLimits {
  private static final Logger LOG = LoggerFactory.getLogger(SizeLimits.class);
  private static final Pattern CELL_TOO_LARGE =
      Pattern.compile("exceeds limit of (\\d{1,18}) bytes");
  private static final int DEFAULT_CELL_BYTES = 10 << 20;
  private static final int SHOWN_KEY_BYTES = 100;

  /**
   * The longest row key that is written. To locate a row's region, HBase builds a key from the row
   * key and the table's name, and that key must also fit the maximum row length.
   */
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

  /**
   * Replaces the row's oversized cells with empty ones, which read as NULL. Returns false if the
   * row cannot be written at all because its key is too long.
   */
  boolean fit(RowWrite write) {
    if (!isStorable(write)) {
      report(write, "is left out, as its key is over " + ROW_KEY_BYTES + " bytes");
      return false;
    }
    long limit = cellBytes.get();
    for (CellName cell : write.emptyCellsOver(limit)) {
      report(write, "has NULL in " + cell + ", as the value is over " + limit + " bytes");
    }
    return true;
  }

  /**
   * Lowers the cell limit if the error is a region server's rejection of an oversized cell. Returns
   * true in that case, and the caller should retry the rows. The limit appears only in the error's
   * message.
   */
  boolean learnFrom(Throwable error) {
    Matcher match = CELL_TOO_LARGE.matcher(ExceptionUtils.getRootCauseMessage(error));
    if (!match.find()) {
      return false;
    }
    cellBytes.accumulateAndGet(Long.parseLong(match.group(1)), Math::min);
    return true;
  }

  static boolean isStorable(RowWrite write) {
    return write.row().length <= ROW_KEY_BYTES;
  }

  long cellBytes() {
    return cellBytes.get();
  }

  private void report(RowWrite write, String outcome) {
    observer.oversized();
    int shown = Math.min(write.row().length, SHOWN_KEY_BYTES);
    LOG.warn("Row {} of {} {}", Bytes.toStringBinary(write.row(), 0, shown), table, outcome);
  }
}
