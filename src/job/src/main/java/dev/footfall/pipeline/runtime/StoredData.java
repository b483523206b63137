package dev.footfall.pipeline.runtime;

import dev.footfall.history.PastEvent;
import dev.footfall.history.TableHistory;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.ScanPage;
import dev.footfall.store.meta.HistoryExtent;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * Reads the stored events and the keys of stored rows, for fills and for the duplicate check. Every
 * method blocks until HBase answers, and each reader that is returned is for use by one thread.
 */
public interface StoredData {
  /**
   * Reads a history's events without duplicates, and without the events of users who had been
   * erased when the reader was created. An event has only the joined values that are stored with
   * it. The streams must be closed.
   */
  interface Events {
    /**
     * Returns the events in a range of row keys, within one extent for each table. A user's events
     * come together, newest first.
     */
    Stream<PastEvent> scan(List<HistoryExtent> extents, KeyRange range);

    /** For a reader of one table, returns the user's events with {@code from <= time < to}. */
    Stream<PastEvent> ofUser(HistoryExtent extent, String user, long from, long to);
  }

  /** Pages through the rows of a view. */
  interface RowKeys {
    /**
     * Returns the key columns of the first rows in the range. It also deletes the cells of dropped
     * features from those rows.
     */
    ScanPage<List<String>> next(KeyRange range, int limit);
  }

  /** Returns a reader that decodes the stored events with the given, current table definitions. */
  Events events(List<TableHistory> tables);

  /** Returns a reader of a view that the pipeline has, or used to have. */
  RowKeys rowKeys(String view);

  /** Returns the TTL of the event table. */
  Duration eventLifetime();
}
