package dev.footfall.client;

import dev.footfall.FootfallException;
import dev.footfall.store.event.CurrentRows;
import dev.footfall.store.hbase.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A query for the current rows of one keyed table. Get one from {@link FootfallClient#table}.
 *
 * <pre>{@code
 * Optional<KeyedRow> order = client.table("orders").get("536365");
 * }</pre>
 *
 * <p>A query is immutable and safe for use by many threads. Each key column is given as text,
 * whatever its SQL type. A time in a key is read as UTC unless it has an offset.
 *
 * <p>A read throws {@link dev.footfall.UnavailableException} if HBase fails or the deadline passes,
 * and {@link FootfallException} for an unknown table or an invalid key.
 */
public final class KeyedRows {
  /** The maximum number of rows that one call reads. */
  public static final int MOST_KEYS = Profiles.MOST_KEYS;

  private final ClientContext context;
  private final String table;
  private final Duration timeout;

  KeyedRows(ClientContext context, String table, Duration timeout) {
    this.context = context;
    this.table = table;
    this.timeout = timeout;
  }

  /**
   * Returns a query that allows each call this much time, instead of the setting {@code
   * footfall.client.timeout}.
   *
   * @param deadline a positive duration of less than an hour
   */
  public KeyedRows within(Duration deadline) {
    return new KeyedRows(context, table, ClientContext.checkTimeout(deadline));
  }

  /** Returns the types that the table now declares. An older row may have other types. */
  public SqlTypes types() {
    CurrentRows rows = context.table(table, Deadline.in(timeout));
    return SqlTypes.of(rows.keyColumns(), rows.columns());
  }

  /**
   * Reads the row of one key. The result is empty if the key has no row, or has been deleted.
   *
   * @param key the text of each column of the primary key
   */
  public Optional<KeyedRow> get(String... key) {
    return getRows(List.of(List.of(key))).get(0);
  }

  /** Like {@link #get}, but does not block. */
  public CompletableFuture<Optional<KeyedRow>> getAsync(String... key) {
    return getRowsAsync(List.of(List.of(key))).thenApply(rows -> rows.get(0));
  }

  /**
   * Reads up to {@value #MOST_KEYS} keys of a table whose key has one column, and returns a result
   * for each key in the same order.
   */
  public List<Optional<KeyedRow>> getAll(List<String> keys) {
    return getRows(keys.stream().map(List::of).toList());
  }

  /** Like {@link #getAll}, for a key with any number of columns. Each inner list is one key. */
  public List<Optional<KeyedRow>> getRows(List<List<String>> keys) {
    return read(checked(keys), Deadline.in(timeout));
  }

  /** Like {@link #getRows}, but does not block. */
  public CompletableFuture<List<Optional<KeyedRow>>> getRowsAsync(List<List<String>> keys) {
    List<List<String>> asked = checked(keys);
    return context.inBackground(timeout, deadline -> read(asked, deadline));
  }

  private List<Optional<KeyedRow>> read(List<List<String>> keys, Deadline deadline) {
    return context.table(table, deadline).get(keys, deadline).stream()
        .map(row -> row.map(KeyedRow::new))
        .toList();
  }

  private static List<List<String>> checked(List<List<String>> keys) {
    if (keys.size() > MOST_KEYS) {
      throw new FootfallException(
          "A batch has at most " + MOST_KEYS + " keys, not " + keys.size() + ".");
    }
    return keys.stream().map(key -> key.stream().map(ClientContext::checkKey).toList()).toList();
  }
}
