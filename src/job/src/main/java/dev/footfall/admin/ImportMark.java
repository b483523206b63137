package dev.footfall.admin;

import dev.footfall.FootfallException;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.Pause;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.MirroredView;
import dev.footfall.store.meta.MirroredViews;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Marks a view's imported columns as changing, so that readers take them from HBase and not from
 * the mirror. Once the last mark is gone, the running job copies them again.
 *
 * <p>A killed import leaves its mark. A new mark therefore replaces all others, and an import that
 * is alive puts its own back within a second, long before the new one can end. That also covers a
 * view that gets its mirror during the import.
 */
public final class ImportMark {
  private static final Logger LOG = LoggerFactory.getLogger(ImportMark.class);

  private final MirroredViews mirrors;
  private final String view;
  private final String id = UUID.randomUUID().toString();
  private final ScheduledExecutorService keeper =
      Executors.newSingleThreadScheduledExecutor(
          BasicThreadFactory.builder().namingPattern("footfall-import-mark").daemon(true).build());

  /** When every reader will have seen the mark, in {@link System#nanoTime}. Guarded by this. */
  private long noticedAt = System.nanoTime();

  private ImportMark(Store store, String view) {
    mirrors = store.catalog().mirrors();
    this.view = view;
  }

  /**
   * Returns once no reader takes the columns from the mirror, which is at once if there is none.
   */
  public static ImportMark set(Store store, String view) {
    ImportMark mark = new ImportMark(store, view);
    mark.put(mirror -> mirror.importTakenOver(mark.id));
    var unused = mark.keeper.scheduleWithFixedDelay(mark::keep, 1, 1, TimeUnit.SECONDS);
    mark.awaitNotice();
    return mark;
  }

  /** Removes the mark. HBase must have answered every write of the import. */
  public synchronized void clear() {
    abandon();
    putBack();
    awaitNotice();
    mirrors.update(view, mirror -> mirror.importEnded(id));
  }

  /** Leaves the mark for the next import to replace, since a write may still reach HBase. */
  public synchronized void abandon() {
    keeper.shutdown();
  }

  private synchronized void keep() {
    try {
      if (!keeper.isShutdown()) {
        putBack();
      }
    } catch (FootfallException | CancellationException e) {
      LOG.warn("Could not check the mirror of {}. {}", view, e.getMessage());
    }
  }

  private void putBack() {
    if (mirrors.of(view).filter(mirror -> !mirror.changingImports().contains(id)).isPresent()) {
      put(mirror -> mirror.importBegun(id));
    }
  }

  private synchronized void put(UnaryOperator<MirroredView> marking) {
    if (mirrors.update(view, marking).isPresent()) {
      noticedAt = System.nanoTime() + ColumnOwnership.MAX_AGE.toNanos();
    }
  }

  private void awaitNotice() {
    Pause.millis(TimeUnit.NANOSECONDS.toMillis(Math.max(0, noticeLeft())));
  }

  private synchronized long noticeLeft() {
    return noticedAt - System.nanoTime();
  }
}
