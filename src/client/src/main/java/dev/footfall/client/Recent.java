package dev.footfall.client;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A value that is loaded again in the background when it is used and is no longer new. It is safe
 * for use by many threads, of which one at a time loads.
 */
public final class Recent<T> {
  private record Loaded<T>(CompletableFuture<T> value, long began) {}

  private final Supplier<T> source;
  private final Executor executor;
  private final long newNanos;
  private final long usableNanos;
  private volatile @Nullable Loaded<T> last;
  private @Nullable CompletableFuture<T> loading;

  /** A caller waits only if the value is older than {@code usable}. */
  public Recent(Supplier<T> source, Duration isNew, Duration usable, Executor executor) {
    this.source = source;
    this.executor = executor;
    newNanos = isNew.toNanos();
    usableNanos = usable.toNanos();
  }

  /** The future is shared, so callers must not complete it. */
  public CompletableFuture<T> get() {
    Loaded<T> known = last;
    if (known == null) {
      return load();
    }
    long age = System.nanoTime() - known.began();
    if (age < newNanos) {
      return known.value();
    }
    CompletableFuture<T> next = load();
    return age < usableNanos ? known.value() : next;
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
