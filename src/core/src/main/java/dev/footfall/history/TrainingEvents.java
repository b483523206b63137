package dev.footfall.history;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Where a training set's events come from. */
public sealed interface TrainingEvents {
  /**
   * Files.
   *
   * @param arrival the column that says when each event became known; null if all count from their
   *     own times
   */
  record InFiles(Path input, @Nullable String arrival) implements TrainingEvents {}

  /** The event table, whose arrival times hold events back if {@code asKnown}. */
  record Stored(boolean asKnown) implements TrainingEvents {}
}
