package dev.footfall.store;

import dev.footfall.store.meta.ColumnOwnership;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Caches one value, and reloads it in the background when a caller finds that it has aged. It is
 * safe for use by many threads, and runs one load at a time.
 */
public final class RefreshingValue<T> {
  private record Loaded<T>(CompletableFuture<T> value, long began) {}

  private final Supplier<T> source;
  private final Executor executor;
  private final long refreshAfterNanos;
  private final long maxAgeNanos;
  private volatile @Nullable Loaded<T> last;
  private @Nullable CompletableFuture<T> loading;

  /**
   * Creates an empty cache.
   *
   * @param refreshAfter the age at which a call starts a reload, while still getting the old value
   * @param maxAge the age at which a call has to wait for the reload
   */
  public RefreshingValue(
      Supplier<T> source, Duration refreshAfter, Duration maxAge, Executor executor) {
    this.source = source;
    this.executor = executor;
    refreshAfterNanos = refreshAfter.toNanos();
    maxAgeNanos = maxAge.toNanos();
  }

  /** Creates an empty cache of what the meta table says about a view or a keyed table. */
  public static <T> RefreshingValue<T> ofMetadata(Supplier<T> source, Executor executor) {
    return new RefreshingValue<>(source, Duration.ofSeconds(1), ColumnOwnership.MAX_AGE, executor);
  }

  /** Starts a reload if {@link #get} would. A failure is left for a later call to meet. */
  public void refresh() {
    var unused = get();
  }

  /** Returns the value. Callers share the future, so they must not complete or cancel it. */
  public CompletableFuture<T> get() {
    Loaded<T> known = last;
    if (known == null) {
      return load();
    }
    long age = System.nanoTime() - known.began();
    if (age < refreshAfterNanos) {
      return known.value();
    }
    CompletableFuture<T> next = load();
    return age < maxAgeNanos ? known.value() : next;
  }

  private synchronized CompletableFuture<T> load() {
    if (loading == null || loading.isDone()) {
      long began = System.nanoTime();
      loading =
          CompletableFuture.supplyAsync(
              () -> {
                T value = source.get();
                last = new Loaded<>(CompletableFuture.completedFuture(value), began);
                return value;
              },
              executor);
    }
    return loading;
  }
}
