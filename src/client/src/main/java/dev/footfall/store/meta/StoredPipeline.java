package dev.footfall.store.meta;

import dev.footfall.schema.Manifest;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline as it was last installed.
 *
 * @param since the wall time from which its events have been stored
 * @param guest set if it is a view that was published from the SQL client
 */
public record StoredPipeline(Manifest outline, long since, @Nullable Guest guest) {
  /**
   * A published view. It reads its host's events, and leaves storing them to the host.
   *
   * @param view its name in the SQL client
   * @param owner who published it
   */
  public record Guest(String host, String view, String owner) {}

  public String name() {
    return outline.pipeline();
  }

  /** The text of its definitions file. */
  public String definitions() {
    return outline.definitions();
  }
}
