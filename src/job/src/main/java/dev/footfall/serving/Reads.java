package dev.footfall.serving;

import dev.footfall.store.RefreshingValue;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.mirror.MirrorReader;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * What all the inputs of a service share.
 *
 * @param threads runs blocking calls, and never makes one wait for another
 * @param staleAfter how many milliseconds a pipeline may be behind before its values are stale
 */
record Reads(
    Store store, MirrorReader mirror, Executor threads, ClassLoader userCode, long staleAfter) {
  Reads(Store store, MirrorReader mirror, Executor threads, ClassLoader userCode) {
    this(
        store,
        mirror,
        threads,
        userCode,
        store.settings().get(StoreSettings.STALE_AFTER).toMillis());
  }

  <T> RefreshingValue<T> metadata(Supplier<T> source) {
    return RefreshingValue.ofMetadata(source, threads);
  }

  Duration timeout() {
    return store.settings().get(StoreSettings.READ_TIMEOUT);
  }
}
