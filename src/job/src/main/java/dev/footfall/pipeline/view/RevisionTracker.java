package dev.footfall.pipeline.view;

import dev.footfall.pipeline.runtime.WindowInput;
import dev.footfall.store.meta.Revisions;
import dev.footfall.window.ViewWindows;
import java.util.BitSet;
import java.util.function.LongConsumer;

/**
 * Brings one task's rows up to the view's revision, which rises when the view's features change.
 *
 * <p>Features that wait for a fill are written as NULL until the fill ends. Then every row is
 * written in full. The new revision is reported to readers only after the next checkpoint
 * completes, because that proves that HBase has the rewritten rows.
 */
final class RevisionTracker {
  private static final long NO_CHECKPOINT = Long.MAX_VALUE;

  private final ViewWindows windows;
  private final MaintenanceScheduler maintenance;
  private final LongConsumer report;
  private long reached;
  private long wanted;
  private boolean filling;
  private boolean unreported;
  private long confirmingCheckpoint = NO_CHECKPOINT;

  /** Creates the tracker. {@code reached} is the revision of the rows in the restored state. */
  RevisionTracker(
      ViewWindows windows, MaintenanceScheduler maintenance, long reached, LongConsumer report) {
    this.windows = windows;
    this.maintenance = maintenance;
    this.reached = reached;
    this.report = report;
  }

  void begin(WindowInput.Begin begin) {
    wanted = begin.revision();
    filling = !begin.filling().isEmpty();
    if (begin.fresh()) {
      reached = filling ? Revisions.UNFILLED : wanted;
    }
    windows.withhold(begin.filling());
    report.accept(reached);
    if (filling || reached != wanted) {
      // Rewrite now as well, because renamed features and features over existing measures need not
      // wait for the fill.
      maintenance.rewrite(() -> {});
    }
  }

  void end() {
    if (filling) {
      windows.withhold(new BitSet());
    }
    if (filling || reached != wanted) {
      maintenance.rewrite(
          () -> {
            reached = wanted;
            unreported = true;
          });
    }
  }

  /** Returns the revision to store in the checkpoint. */
  long snapshot(long checkpoint) {
    if (unreported) {
      confirmingCheckpoint = Math.min(confirmingCheckpoint, checkpoint);
    }
    return reached;
  }

  void checkpointComplete(long checkpoint) {
    if (unreported && checkpoint >= confirmingCheckpoint) {
      unreported = false;
      report.accept(reached);
    }
  }

  /**
   * Reports the revision at the end of a bounded run. Such a run has no last checkpoint, but it
   * fails unless HBase accepts all its rows.
   */
  void inputEnded() {
    checkpointComplete(NO_CHECKPOINT);
  }
}
