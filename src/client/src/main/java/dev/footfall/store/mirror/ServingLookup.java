package dev.footfall.store.mirror;

import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.mirror.MirrorCounts.Outcome;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.store.profile.ProfileLookup.Found;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads complete keys from the mirror, and from HBase just those that the mirror cannot vouch for.
 * Its results are those of {@link ProfileLookup#findAsync}. It is safe for use by many threads.
 */
public final class ServingLookup {
  private final @Nullable MirrorLookup mirror;

  /** It is null if the settings name no mirror, so that nothing counts as a fallback. */
  private final @Nullable MirrorCounts counts;

  private final Deadline expiry;
  private final Function<Duration, ProfileLookup> hbase;
  private final Executor threads;

  ServingLookup(
      @Nullable MirrorLookup mirror,
      @Nullable MirrorCounts counts,
      Deadline expiry,
      Function<Duration, ProfileLookup> hbase,
      Executor threads) {
    this.mirror = mirror;
    this.counts = counts;
    this.expiry = expiry;
    this.hbase = hbase;
    this.threads = threads;
  }

  /** Waits for Redis on this thread, but only starts the read of HBase. */
  public CompletableFuture<Supplier<List<Found>>> find(List<List<String>> keys, Deadline deadline) {
    if (mirror == null || expiry.hasPassed()) {
      if (counts != null) {
        counts.add(mirror == null ? Outcome.NOT_MIRRORED : Outcome.NOT_CURRENT, keys.size());
      }
      return hbase.apply(deadline.left()).findAsync(keys);
    }
    @Nullable Found[] found = mirror.find(keys, deadline);
    List<List<String>> rest = new ArrayList<>();
    for (int i = 0; i < found.length; i++) {
      if (found[i] == null) {
        rest.add(keys.get(i));
      }
    }
    return rest.isEmpty()
        ? CompletableFuture.completedFuture(() -> merge(found, List.of()))
        : hbase
            .apply(deadline.left())
            .findAsync(rest)
            .thenApply(reply -> () -> merge(found, reply.get()));
  }

  /** Like {@link #find}, but does not block. */
  public CompletableFuture<Supplier<List<Found>>> findAsync(
      List<List<String>> keys, Deadline deadline) {
    return mirror == null
        ? find(keys, deadline)
        : CompletableFuture.completedFuture(keys)
            .thenComposeAsync(asked -> find(asked, deadline), threads);
  }

  private static List<Found> merge(@Nullable Found[] mirrored, List<Found> stored) {
    Iterator<Found> next = stored.iterator();
    Found[] all = new Found[mirrored.length];
    for (int i = 0; i < all.length; i++) {
      Found row = mirrored[i];
      all[i] = row != null ? row : next.next();
    }
    return Arrays.asList(all);
  }
}
