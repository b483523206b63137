package dev.footfall.client;

import dev.footfall.FootfallException;
import dev.footfall.UnavailableException;
import dev.footfall.config.Settings;
import dev.footfall.event.Limits;
import dev.footfall.store.Store;
import dev.footfall.store.event.EventReader;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.profile.ViewSnapshot;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * What all of a client's queries share: the connection, what is known of the views, and threads.
 */
final class ClientContext implements AutoCloseable {
  /** An upgrade's job starts later than {@link #USABLE} after its definitions are recorded. */
  private static final Duration NEW = Duration.ofSeconds(1);

  private static final Duration USABLE = Duration.ofSeconds(4);
  private static final int MOST_THREADS = 32;

  private final Store store;
  private final Duration timeout;
  private final long staleAfter;
  private final Map<String, Recent<ViewSnapshot>> views = new ConcurrentHashMap<>();
  private final ExecutorService loaders = Executors.newCachedThreadPool(threads());
  private final ExecutorService workers = Executors.newFixedThreadPool(MOST_THREADS, threads());
  private final Recent<ZoneId> zone;
  private final EventReader events;

  ClientContext(Settings settings) {
    timeout = settings.get(StoreSettings.READ_TIMEOUT);
    staleAfter = settings.get(StoreSettings.STALE_AFTER).toMillis();
    store = Store.open(settings);
    events = store.uncheckedEvents();
    zone = new Recent<>(store.catalog()::zone, Duration.ofMinutes(1), Duration.ofHours(1), loaders);
  }

  static String checkKey(String text) {
    if (!Limits.fitsKey(text)) {
      throw new FootfallException("A key is at most " + Limits.KEY_BYTES + " bytes long.");
    }
    return text;
  }

  static int checkLimit(int limit, int most) {
    if (limit < 1 || limit > most) {
      throw new FootfallException("The limit must be from 1 to " + most + ".");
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

  EventReader events() {
    return events;
  }

  Duration timeout() {
    return timeout;
  }

  long staleAfter() {
    return staleAfter;
  }

  ZoneId zone(Deadline deadline) {
    return store.await(zone.get(), deadline);
  }

  /** The empty name means the usual view. A name that is not stored is not remembered. */
  CompletableFuture<ViewSnapshot> view(String name) {
    Recent<ViewSnapshot> view = views.get(name);
    return (view != null
            ? view
            : views.computeIfAbsent(
                name, unused -> new Recent<>(() -> load(name), NEW, USABLE, loaders)))
        .get();
  }

  /** Runs a call that takes several steps on one of our threads. */
  <T> CompletableFuture<T> inBackground(Duration length, Function<Deadline, T> call) {
    Deadline deadline = Deadline.in(length);
    return store.within(
        CompletableFuture.supplyAsync(() -> call.apply(deadline), workers), deadline, loaders);
  }

  /**
   * Completes on one of our threads, so that neither HBase's nor the common pool runs the caller's
   * code.
   */
  <T> CompletableFuture<T> finish(CompletableFuture<Supplier<T>> reply, Deadline deadline) {
    return store.within(reply, deadline, loaders).thenApplyAsync(Supplier::get, loaders);
  }

  @Override
  public void close() {
    loaders.shutdownNow();
    workers.shutdownNow();
    store.close();
  }

  private ViewSnapshot load(String name) {
    try {
      return store.snapshot(
          name.isEmpty() ? store.catalog().usualView() : store.catalog().view(name));
    } catch (FootfallException e) {
      if (!(e instanceof UnavailableException)) {
        views.remove(name);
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
