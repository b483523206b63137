package dev.footfall.pipeline.view;

import dev.footfall.pipeline.runtime.WindowInput;
import dev.footfall.store.meta.Revisions;
import dev.footfall.window.ViewWindows;
import java.util.BitSet;
import java.util.function.LongConsumer;

/**
 * Brings one task's rows up to the view's revision. Features that await history are written as NULL
 * until all of it has come; then every row is written whole. Readers are told once a checkpoint
 * shows that HBase has those rows.
 */
final class RevisionTracker {
  private static final long NO_CHECKPOINT = Long.MAX_VALUE;

  private final ViewWindows windows;
  private final MaintenanceScheduler upkeep;
  private final LongConsumer tellReaders;
  private long reached;
  private long wanted;
  private boolean filling;
  private boolean untold;
  private long provingCheckpoint = NO_CHECKPOINT;

  /** Takes the revision that the restored rows have. */
  RevisionTracker(
      ViewWindows windows, MaintenanceScheduler upkeep, long reached, LongConsumer tellReaders) {
    this.windows = windows;
    this.upkeep = upkeep;
    this.reached = reached;
    this.tellReaders = tellReaders;
  }

  void begin(WindowInput.Begin begin) {
    wanted = begin.revision();
    filling = !begin.filling().isEmpty();
    if (begin.fresh()) {
      reached = filling ? Revisions.UNFILLED : wanted;
    }
    windows.withhold(begin.filling());
    tellReaders.accept(reached);
    if (filling || reached != wanted) {
      // Renamed features, and those over kept measures, need not wait for any view's history.
      upkeep.rewrite(() -> {});
    }
  }

  void end() {
    if (filling) {
      windows.withhold(new BitSet());
    }
    if (filling || reached != wanted) {
      upkeep.rewrite(
          () -> {
            reached = wanted;
            untold = true;
          });
    }
  }

  /** The revision to store with the checkpoint. */
  long snapshot(long checkpoint) {
    if (untold) {
      provingCheckpoint = Math.min(provingCheckpoint, checkpoint);
    }
    return reached;
  }

  void checkpointComplete(long checkpoint) {
    if (untold && checkpoint >= provingCheckpoint) {
      untold = false;
      tellReaders.accept(reached);
    }
  }

  /** A bounded run has no last checkpoint: it fails unless HBase takes all its rows. */
  void inputEnded() {
    checkpointComplete(NO_CHECKPOINT);
  }
}
