package dev.footfall.store;

import dev.footfall.feature.Outline;

/**
 * A pipeline as it was last installed.
 *
 * @param since the wall time at which it was first installed
 */
public record StoredPipeline(Outline outline, long since) {
  public String name() {
    return outline.pipeline();
  }

  /** The text of its definitions file. */
  public String definitions() {
    return outline.definitions();
  }
}
