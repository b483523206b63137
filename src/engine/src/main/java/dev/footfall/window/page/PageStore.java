package dev.footfall.window.page;

import org.jspecify.annotations.Nullable;

/** Where pages last: RocksDB in the job. */
public interface PageStore {
  byte @Nullable [] read(String key, long page);

  void write(String key, long page, byte[] bytes);

  void delete(String key, long page);
}
