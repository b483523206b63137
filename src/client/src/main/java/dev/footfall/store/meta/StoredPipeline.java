package dev.footfall.store.meta;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.footfall.schema.Manifest;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline as it was last installed. It is stored as JSON.
 *
 * @param since the wall-clock time from which its events have been stored
 * @param guest set only if the pipeline is a view that was published from the SQL client
 */
public record StoredPipeline(
    @JsonProperty("outline") Manifest manifest, long since, @Nullable Guest guest) {
  /**
   * Describes a published view. It reads the events of a host pipeline, and only the host stores
   * them.
   *
   * @param view the view's name in the SQL client
   * @param owner the user who published it
   */
  public record Guest(String host, String view, String owner) {}

  public String name() {
    return manifest.pipeline();
  }

  /** The text of its definitions file. */
  public String definitions() {
    return manifest.definitions();
  }
}
