package dev.footfall.store.meta;

import java.util.Set;

/** Stored streams for tests. */
public final class SampleStreams {
  private SampleStreams() {}

  /** Returns a stream of the topic {@code shop} that drops duplicates. */
  public static StoredStream stream(int id) {
    return new StoredStream(id, "main", "shop", "topic-id", null, Set.of(), null);
  }
}
