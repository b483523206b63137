package dev.footfall.client;

import dev.footfall.FootfallException;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.profile.ProfileFilter;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.store.profile.ProfileLookup.Found;
import dev.footfall.store.profile.ViewSnapshot;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A query for the rows of one view. Get one from {@link FootfallClient#profiles()}.
 *
 * <pre>{@code
 * Profiles risk = client.profiles().select("model:risk_score").within(Duration.ofMillis(20));
 * ProfileRow row = risk.get("1001866");
 * }</pre>
 *
 * <p>A query is immutable and safe for use by many threads. Keep it and reuse it, because it caches
 * how to read its features.
 *
 * <p>Each key column is given as text, whatever its SQL type. A time in a key is read as UTC unless
 * it has an offset.
 *
 * <p>A read throws {@link dev.footfall.UnavailableException} if HBase fails or the deadline passes,
 * and {@link FootfallException} for an unknown view or feature or an invalid key.
 */
public final class Profiles {
  /** The maximum number of rows that one call reads, except for an export. */
  public static final int MOST_KEYS = 1_000;

  private final ClientContext context;
  private final String view;
  private final List<String> features;
  private final Duration timeout;
  private volatile @Nullable Selection last;

  Profiles(ClientContext context, String view, List<String> features, Duration timeout) {
    this.context = context;
    this.view = view;
    this.features = features;
    this.timeout = timeout;
  }

  /**
   * Returns a query that reads only these features, instead of all of them.
   *
   * @param names qualifiers such as {@code model:risk_score}, whose prefix may be omitted
   */
  public Profiles select(String... names) {
    return new Profiles(context, view, List.of(names), timeout);
  }

  /**
   * Returns a query that allows each call this much time, instead of the setting {@code
   * footfall.client.timeout}.
   *
   * @param deadline a positive duration of less than an hour
   */
  public Profiles within(Duration deadline) {
    return new Profiles(context, view, features, ClientContext.checkTimeout(deadline));
  }

  /** Returns the present types of the key and of the selected features. */
  public SqlTypes types() {
    return selection(context.store().await(context.view(view), Deadline.in(timeout))).types();
  }

  /**
   * Reads the row of one key. The result is never null: a key that has no stored row gets each
   * feature's value over no events.
   *
   * @param key the text of each key column
   */
  public ProfileRow get(String... key) {
    return getRows(List.of(List.of(key))).get(0);
  }

  /** Like {@link #get}, but does not block. */
  public CompletableFuture<ProfileRow> getAsync(String... key) {
    return getRowsAsync(List.of(List.of(key))).thenApply(rows -> rows.get(0));
  }

  /**
   * Reads up to {@value #MOST_KEYS} keys of a view that has one key column, and returns a row for
   * each key in the same order.
   */
  public List<ProfileRow> getAll(List<String> keys) {
    return getRows(asRows(keys));
  }

  /** Like {@link #getAll}, but does not block. */
  public CompletableFuture<List<ProfileRow>> getAllAsync(List<String> keys) {
    return getRowsAsync(asRows(keys));
  }

  /**
   * Like {@link #getAll}, for a view with any number of key columns. Each inner list is one key.
   */
  public List<ProfileRow> getRows(List<List<String>> keys) {
    Deadline deadline = Deadline.in(timeout);
    checkBatch(keys);
    Selection selection = selection(context.store().await(context.view(view), deadline));
    var reply = selection.lookup.find(selection.keys(keys), deadline);
    return rows(selection, context.store().await(reply, deadline).get());
  }

  /** Like {@link #getRows}, but does not block. */
  public CompletableFuture<List<ProfileRow>> getRowsAsync(List<List<String>> keys) {
    Deadline deadline = Deadline.in(timeout);
    return context.finish(request(keys, deadline), deadline);
  }

  /**
   * Reads the rows whose first key columns have these values. If you give every key column, the
   * result is the one row that {@link #get} returns, even if the key has no stored row.
   *
   * @throws FootfallException if more than {@value #MOST_KEYS} rows match
   */
  public List<ProfileRow> startingWith(String... columns) {
    ResultPage<ProfileRow> page = page(List.of(columns), null, MOST_KEYS);
    if (page.next().isPresent()) {
      throw new FootfallException(
          "More than "
              + MOST_KEYS
              + " rows start so. Give more of the key, or read them in pages.");
    }
    return page.items();
  }

  /**
   * Like {@link #startingWith}, but reads one page of any number of rows. They are ordered by the
   * text of their keys.
   *
   * @param cursor the previous page's {@link ResultPage#next}, or null for the first page
   * @param limit from 1 to {@value #MOST_KEYS}
   */
  public ResultPage<ProfileRow> page(List<String> columns, @Nullable String cursor, int limit) {
    ClientContext.checkLimit(limit, MOST_KEYS);
    Deadline deadline = Deadline.in(timeout);
    Selection selection = selection(context.store().await(context.view(view), deadline));
    List<String> key = selection.key(columns, false);
    var reply =
        key.size() == selection.chosen.keys().size()
            ? selection.lookup.find(List.of(key), deadline)
            : context
                .store()
                .lookup(
                    context.store().names().view(selection.chosen.name()), selection.rows, timeout)
                .findStartingWithAsync(key, cursor, limit + 1);
    List<Found> found = context.store().await(reply, deadline).get();
    return found.size() <= limit
        ? new ResultPage<>(rows(selection, found), Optional.empty())
        : new ResultPage<>(
            rows(selection, found.subList(0, limit)),
            Optional.of(ProfileLookup.cursorAfter(found.get(limit - 1).profile().key())));
  }

  /**
   * Scans every row of the view. The scan has no deadline, and the stream throws if HBase fails
   * before the end. Close the stream, preferably with try-with-resources.
   */
  public Stream<ProfileRow> export() {
    return export(null);
  }

  /**
   * Like {@link #export()}, but returns only the rows that meet a condition.
   *
   * @param condition comparisons of numeric features with numbers, joined by AND, such as {@code
   *     model:risk_score >= 0.8 AND n > 5}; null for all rows. NULL and NaN meet no comparison. A
   *     damaged cell meets every comparison, so that its row is not dropped unnoticed.
   */
  public Stream<ProfileRow> export(@Nullable String condition) {
    ViewSnapshot snapshot = context.store().await(context.view(view), Deadline.in(timeout));
    Selection selection = selection(snapshot);
    ProfileFilter filter =
        condition == null ? null : new ProfileFilter(snapshot.schema(), condition);
    Set<String> named = new HashSet<>(filter == null ? List.of() : filter.qualifiers());
    selection.chosen.features().forEach(feature -> named.add(feature.name()));
    int[] indexes =
        selection.chosen.features().stream()
            .mapToInt(snapshot.schema().features()::indexOf)
            .toArray();
    long staleBefore = staleBefore();
    return context
        .store()
        .scan(snapshot)
        .filter(row -> filter == null || filter.mayHold(row))
        .map(row -> new ProfileRow(selection, row.project(indexes, named), staleBefore));
  }

  private static List<List<String>> asRows(List<String> keys) {
    List<List<String>> rows = new ArrayList<>(keys.size());
    for (String key : keys) {
      rows.add(List.of(key));
    }
    return rows;
  }

  private static void checkBatch(List<List<String>> keys) {
    if (keys.size() > MOST_KEYS) {
      throw new FootfallException(
          "A batch has at most " + MOST_KEYS + " keys, not " + keys.size() + ".");
    }
  }

  private CompletableFuture<Supplier<List<ProfileRow>>> request(
      List<List<String>> keys, Deadline deadline) {
    checkBatch(keys);
    List<List<String>> asked = List.copyOf(keys);
    return context
        .view(view)
        .thenCompose(
            snapshot -> {
              Selection selection = selection(snapshot);
              return selection
                  .lookup
                  .findAsync(selection.keys(asked), deadline)
                  .thenApply(found -> () -> rows(selection, found.get()));
            });
  }

  private List<ProfileRow> rows(Selection selection, List<Found> found) {
    long staleBefore = staleBefore();
    List<ProfileRow> rows = new ArrayList<>(found.size());
    for (Found row : found) {
      rows.add(new ProfileRow(selection, row, staleBefore));
    }
    return Collections.unmodifiableList(rows);
  }

  private long staleBefore() {
    return System.currentTimeMillis() - context.staleAfter();
  }

  private Selection selection(ViewSnapshot snapshot) {
    Selection selection = last;
    if (selection == null || !selection.view.equals(snapshot)) {
      selection = context.selection(view, features, snapshot);
      last = selection;
    }
    return selection;
  }
}
