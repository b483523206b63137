package dev.footfall.writer;

import dev.footfall.mirror.MirrorMetrics;
import dev.footfall.mirror.Subtask;
import dev.footfall.mirror.ViewMirror;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.Pause;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.KeyGroupAssignment;
import dev.footfall.store.profile.ProfileRows;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Writes the rows of one view for the key groups of one subtask. It holds a lease on those key
 * groups, so that its cell timestamps are higher than those of any earlier writer.
 */
public final class ProfileWriter implements AsyncRowWriter {
  private final ProfileRows rows;

  private final LeasedTimestamps timestamps;
  private final BatchWriter writer;
  private final ImportRenewer importRenewer;
  private final Optional<ViewMirror> mirror;

  /**
   * Acquires the lease. Waits for earlier writers of these rows to stop, and throws if one keeps
   * running.
   */
  public ProfileWriter(
      Store store,
      String pipeline,
      ViewSchema view,
      KeyGroupAssignment assignment,
      WriteObserver observer) {
    LeaseCell lease =
        new LeaseCell(store.meta(), pipeline, view.name(), assignment, LeasedTimestamps.TERM);
    List<ColumnOwnership> own =
        store.catalog().ownership().of(pipeline, view.name()).stream().toList();
    rows = new ProfileRows(view, own, Map.of(), false);
    long above =
        own.stream()
            .flatMap(owner -> owner.meanings().values().stream())
            .mapToLong(ColumnOwnership.Meaning::above)
            .max()
            .orElse(0);
    own.forEach(owner -> Pause.millis(owner.noticeLeft()));
    importRenewer = new ImportRenewer(store, view.name());
    timestamps = LeasedTimestamps.acquire(lease, above, observer::failed);
    try {
      writer =
          BatchWriter.start(
              store,
              store.names().view(view.name()),
              timestamps,
              WriteBuffer.Batching.PROMPT,
              assignment.writers(),
              observer);
    } catch (RuntimeException e) {
      timestamps.close();
      throw e;
    }
    try {
      Subtask subtask =
          new Subtask(pipeline, view.name(), assignment, timestamps.floor(), timestamps::isHeld);
      mirror = ViewMirror.start(store, subtask, view);
    } catch (RuntimeException e) {
      writer.close();
      timestamps.close();
      throw e;
    }
    mirror.map(ViewMirror::batches).ifPresent(writer::reportTo);
  }

  /**
   * Buffers a write of the changed features and the as-of time, and blocks while the buffer is
   * full. For a profile that is marked as gone, it deletes the cells that earlier writers wrote.
   * That delete has a lower timestamp than all of this writer's cells, so it cannot remove them.
   */
  public void write(Profile profile) throws InterruptedException {
    if (!profile.isDeletion()) {
      writer.write(rows.encode(profile).of(profile));
      if (profile.changed() == null) {
        importRenewer.renew(profile.key());
      }
    } else if (timestamps.floor() > 0) {
      writer.write(rows.delete(profile.key(), timestamps.floor()).of(profile));
    }
  }

  @Override
  public Flush startFlush() {
    return writer.startFlush().and(importRenewer.startFlush());
  }

  @Override
  public long bufferedBytes() {
    return writer.bufferedBytes();
  }

  /** Returns how long the oldest unacknowledged write has waited. */
  public long longestWaitMillis() {
    return writer.longestWaitMillis();
  }

  /** Returns the mirror's metrics, if the view is mirrored. */
  public Optional<MirrorMetrics> mirrorMetrics() {
    return mirror.filter(each -> each.batches() != null).map(ViewMirror::metrics);
  }

  @Override
  public void close() {
    importRenewer.close();
    writer.close();
    mirror.ifPresent(each -> each.close(timestamps.last()));
    timestamps.close();
  }
}
