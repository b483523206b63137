package dev.footfall.client;

import dev.footfall.FootfallException;
import dev.footfall.UnavailableException;
import dev.footfall.config.Settings;
import dev.footfall.event.Limits;
import dev.footfall.store.RefreshingValue;
import dev.footfall.store.Store;
import dev.footfall.store.event.CurrentRows;
import dev.footfall.store.event.EventReader;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.meta.StoredStream;
import dev.footfall.store.mirror.MirrorReader;
import dev.footfall.store.profile.ViewSnapshot;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Holds what all the queries of one client share: the connections, the cached metadata of each
 * view, and the threads.
 */
final class ClientContext implements AutoCloseable {
  private static final int MAX_THREADS = 32;

  private static final int MAX_SELECTIONS = 1_000;

  private record Query(String view, List<String> features) {}

  private final Store store;
  private final MirrorReader mirror;
  private final Duration timeout;
  private final long staleAfter;
  private final Map<String, RefreshingValue<ViewSnapshot>> views = new ConcurrentHashMap<>();
  private final Map<String, RefreshingValue<CurrentRows>> tables = new ConcurrentHashMap<>();
  private final Map<Query, Selection> selections = new ConcurrentHashMap<>();
  private final ExecutorService loaders = Executors.newCachedThreadPool(threads());
  private final ExecutorService workers = Executors.newFixedThreadPool(MAX_THREADS, threads());
  private final RefreshingValue<ZoneId> zone;
  private final RefreshingValue<List<StoredStream>> streams;
  private final EventReader events;

  ClientContext(Settings settings) {
    timeout = settings.get(StoreSettings.READ_TIMEOUT);
    staleAfter = settings.get(StoreSettings.STALE_AFTER).toMillis();
    mirror = new MirrorReader(settings);
    try {
      store = Store.open(settings);
    } catch (RuntimeException e) {
      mirror.close();
      throw e;
    }
    events = store.uncheckedEvents();
    zone =
        new RefreshingValue<>(
            store.catalog()::zone, Duration.ofMinutes(1), Duration.ofHours(1), loaders);
    streams = RefreshingValue.ofMetadata(() -> store.catalog().histories().streams(), loaders);
  }

  static String checkKey(String text) {
    if (!Limits.fitsKey(text)) {
      throw new FootfallException("A key is at most " + Limits.KEY_BYTES + " bytes long.");
    }
    return text;
  }

  static int checkLimit(int limit, int max) {
    if (limit < 1 || limit > max) {
      throw new FootfallException("The limit must be from 1 to " + max + ".");
    }
    return limit;
  }

  static Duration checkTimeout(Duration timeout) {
    if (timeout.isNegative() || timeout.isZero() || timeout.toHours() > 0) {
      throw new FootfallException("A deadline must be above zero, and under an hour.");
    }
    return timeout;
  }

  Store store() {
    return store;
  }

  MirrorReader mirror() {
    return mirror;
  }

  EventReader events() {
    return events;
  }

  Duration timeout() {
    return timeout;
  }

  long staleAfter() {
    return staleAfter;
  }

  List<StoredStream> streams(Deadline deadline) {
    return store.await(streams.get(), deadline);
  }

  ZoneId zone(Deadline deadline) {
    return store.await(zone.get(), deadline);
  }

  /**
   * Returns the metadata of a view, or of the default view if the name is empty. A name that turns
   * out not to exist is removed from the cache.
   */
  CompletableFuture<ViewSnapshot> view(String name) {
    RefreshingValue<ViewSnapshot> view = views.get(name);
    return (view != null
            ? view
            : views.computeIfAbsent(
                name, unused -> RefreshingValue.ofMetadata(() -> load(name), loaders)))
        .get();
  }

  /** Shares selections, because a server builds a new query for each request. */
  Selection selection(String view, List<String> features, ViewSnapshot snapshot) {
    Query query = new Query(view, features);
    Selection selection = selections.get(query);
    if (selection == null || !selection.view.equals(snapshot)) {
      selection = new Selection(store, mirror, snapshot, features);
      if (selections.size() >= MAX_SELECTIONS) {
        selections.clear();
      }
      selections.put(query, selection);
    }
    return selection;
  }

  /** Like {@link #view}, for a keyed table. */
  CurrentRows table(String name, Deadline deadline) {
    Supplier<CurrentRows> load = () -> loadInto(tables, name, store::currentRows);
    return store.await(
        tables.computeIfAbsent(name, unused -> RefreshingValue.ofMetadata(load, loaders)).get(),
        deadline);
  }

  /** Runs a blocking call of several steps on one of the client's threads. */
  <T> CompletableFuture<T> inBackground(Duration length, Function<Deadline, T> call) {
    Deadline deadline = Deadline.in(length);
    return store.within(
        CompletableFuture.supplyAsync(() -> call.apply(deadline), workers), deadline, loaders);
  }

  /**
   * Decodes a reply and completes the future on one of the client's threads, so that the caller's
   * code never runs on HBase's threads or in the common pool.
   */
  <T> CompletableFuture<T> finish(CompletableFuture<Supplier<T>> reply, Deadline deadline) {
    return store.within(reply, deadline, loaders).thenApplyAsync(Supplier::get, loaders);
  }

  @Override
  public void close() {
    loaders.shutdownNow();
    workers.shutdownNow();
    mirror.close();
    store.close();
  }

  private ViewSnapshot load(String name) {
    return loadInto(
        views,
        name,
        view ->
            store.snapshot(
                view.isEmpty() ? store.catalog().defaultView() : store.catalog().view(view)));
  }

  private static <T> T loadInto(
      Map<String, RefreshingValue<T>> cache, String name, Function<String, T> load) {
    try {
      return load.apply(name);
    } catch (FootfallException e) {
      if (!(e instanceof UnavailableException)) {
        cache.remove(name);
      }
      throw e;
    }
  }

  private static ThreadFactory threads() {
    return task -> {
      Thread thread = new Thread(task, "footfall-client");
      thread.setDaemon(true);
      return thread;
    };
  }
}
