package dev.footfall.window.page;

import org.jspecify.annotations.Nullable;

/** Stores pages by key and page number. In the job, this is Flink's keyed state in RocksDB. */
public interface PageStore {
  byte @Nullable [] read(String key, long page);

  void write(String key, long page, byte[] bytes);

  void delete(String key, long page);
}
