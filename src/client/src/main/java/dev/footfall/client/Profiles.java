package dev.footfall.client;

import dev.footfall.FootfallException;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.profile.ProfileFilter;
import dev.footfall.store.profile.ProfileLookup.Found;
import dev.footfall.store.profile.ViewSnapshot;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads one view. Keys are given as text. Keep the query and use it again, as it remembers its
 * plan.
 */
public final class Profiles {
  public static final int MOST_KEYS = 1_000;

  private final ClientContext session;
  private final String view;
  private final List<String> features;
  private final Duration timeout;
  private volatile @Nullable Selection last;

  Profiles(ClientContext session, String view, List<String> features, Duration timeout) {
    this.session = session;
    this.view = view;
    this.features = features;
    this.timeout = timeout;
  }

  /** Reads only these features. A name may lack its prefix. */
  public Profiles select(String... names) {
    return new Profiles(session, view, List.of(names), timeout);
  }

  /** Gives each call this long, in place of {@code footfall.client.timeout}. */
  public Profiles within(Duration deadline) {
    return new Profiles(session, view, features, ClientContext.checkTimeout(deadline));
  }

  /** Takes a text for each key column. A key with no row has the values over no events. */
  public ProfileRow get(String... key) {
    return getRows(List.of(List.of(key))).get(0);
  }

  public CompletableFuture<ProfileRow> getAsync(String... key) {
    return getRowsAsync(List.of(List.of(key))).thenApply(rows -> rows.get(0));
  }

  /** A row for each of up to {@link #MOST_KEYS} keys of one column, in their order. */
  public List<ProfileRow> getAll(List<String> keys) {
    return getRows(keys.stream().map(List::of).toList());
  }

  public CompletableFuture<List<ProfileRow>> getAllAsync(List<String> keys) {
    return getRowsAsync(keys.stream().map(List::of).toList());
  }

  /** As {@link #getAll}, for keys of any number of columns. */
  public List<ProfileRow> getRows(List<List<String>> keys) {
    Deadline deadline = Deadline.in(timeout);
    return session.store().await(request(keys), deadline).get();
  }

  public CompletableFuture<List<ProfileRow>> getRowsAsync(List<List<String>> keys) {
    Deadline deadline = Deadline.in(timeout);
    return session.finish(request(keys), deadline);
  }

  /**
   * The rows, up to {@link #MOST_KEYS}, whose first key columns have these values. For a whole key,
   * its one row, known or not.
   */
  public List<ProfileRow> startingWith(String... columns) {
    Deadline deadline = Deadline.in(timeout);
    Selection selection = selection(session.store().await(session.view(view), deadline));
    List<String> key = selection.key(List.of(columns), false);
    List<Found> found =
        session
            .store()
            .await(selection.lookup.findStartingWithAsync(key, MOST_KEYS + 1), deadline)
            .get();
    if (found.size() > MOST_KEYS) {
      throw new FootfallException(
          "More than " + MOST_KEYS + " rows start so. Give more of the key, or use an export.");
    }
    return rows(selection, found);
  }

  /** Scans the whole table, with no deadline. The stream throws if it is cut short. Close it. */
  public Stream<ProfileRow> export() {
    return export(null);
  }

  /**
   * The same, keeping the rows that meet a condition such as {@code model:risk_score >= 0.8 AND n >
   * 5}.
   */
  public Stream<ProfileRow> export(@Nullable String condition) {
    ViewSnapshot snapshot = session.store().await(session.view(view), Deadline.in(timeout));
    Selection selection = selection(snapshot);
    ProfileFilter filter =
        condition == null ? null : new ProfileFilter(snapshot.schema(), condition);
    Set<String> named = new HashSet<>(filter == null ? List.of() : filter.qualifiers());
    selection.chosen.features().forEach(feature -> named.add(feature.name()));
    int[] places =
        selection.chosen.features().stream()
            .mapToInt(snapshot.schema().features()::indexOf)
            .toArray();
    long staleBefore = staleBefore();
    return session
        .store()
        .scan(snapshot)
        .filter(row -> filter == null || filter.mayHold(row))
        .map(row -> new ProfileRow(selection, row.narrowed(places, named), staleBefore));
  }

  private CompletableFuture<Supplier<List<ProfileRow>>> request(List<List<String>> keys) {
    if (keys.size() > MOST_KEYS) {
      throw new FootfallException(
          "A batch has at most " + MOST_KEYS + " keys, not " + keys.size() + ".");
    }
    List<List<String>> asked = List.copyOf(keys);
    return session
        .view(view)
        .thenCompose(
            snapshot -> {
              Selection selection = selection(snapshot);
              return selection
                  .lookup
                  .findAsync(asked.stream().map(key -> selection.key(key, true)).toList())
                  .thenApply(found -> () -> rows(selection, found.get()));
            });
  }

  private List<ProfileRow> rows(Selection selection, List<Found> found) {
    long staleBefore = staleBefore();
    return found.stream().map(row -> new ProfileRow(selection, row, staleBefore)).toList();
  }

  private long staleBefore() {
    return System.currentTimeMillis() - session.staleAfter();
  }

  private Selection selection(ViewSnapshot snapshot) {
    Selection selection = last;
    if (selection == null || !selection.view.equals(snapshot)) {
      selection = new Selection(session.store(), snapshot, features, timeout);
      last = selection;
    }
    return selection;
  }
}
