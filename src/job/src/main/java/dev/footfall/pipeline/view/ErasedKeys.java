package dev.footfall.pipeline.view;

import dev.footfall.feature.View;
import dev.footfall.pipeline.runtime.ErasureWatch;
import dev.footfall.pipeline.runtime.KeyGroups;
import dev.footfall.pipeline.runtime.WindowInput;
import dev.footfall.schema.ViewKey;
import dev.footfall.store.meta.Erasures;
import dev.footfall.window.KeyScan;
import dev.footfall.window.ViewWindows;
import java.util.Optional;
import java.util.Set;

/** Keeps the rows that belong to erased users out of one window task's state. */
final class ErasedKeys {
  private final View view;
  private final int userColumn;
  private final ErasureWatch watch;
  private final ViewWindows windows;
  private final MaintenanceScheduler maintenance;
  private final KeyGroups groups;
  private Erasures erasures = Erasures.NONE;

  /**
   * Creates the filter. {@code userColumn} is the index of the key column that holds the user's id,
   * or -1.
   */
  ErasedKeys(
      View view,
      int userColumn,
      ErasureWatch watch,
      ViewWindows windows,
      MaintenanceScheduler maintenance,
      KeyGroups groups) {
    this.view = view;
    this.userColumn = userColumn;
    this.watch = watch;
    this.windows = windows;
    this.maintenance = maintenance;
    this.groups = groups;
  }

  /**
   * Checks for new erasures, and waits if the copy of them is too old. This is the per-event path.
   */
  void refresh(long wall) throws InterruptedException {
    Erasures now = watch.current(wall);
    if (now.differsFrom(erasures)) {
      Erasures before = erasures;
      erasures = now;
      if (hasUsersRows()) {
        purge(before, now);
      }
    }
  }

  /**
   * {@code UserOperator} drops the events of erased users, but some may be in flight when it learns
   * of an erasure. They are checked again here so that they cannot recreate the user's state.
   */
  boolean covers(WindowInput input) {
    long time =
        input instanceof WindowInput.Live live
            ? Math.min(live.event().time(), live.waitingSince())
            : input instanceof WindowInput.Past past ? past.event().time() : Long.MAX_VALUE;
    return time < erasures.latest() && hasUsersRows() && time < erasedAt(erasures, input.key());
  }

  /**
   * Schedules the removal of erased users' state. If the keys are simply the users' ids, they are
   * removed directly. Otherwise all keys are scanned.
   */
  private void purge(Erasures before, Erasures now) {
    KeyScan scan = windows.erase(key -> erasedAt(now, key));
    Optional<Set<String>> keys =
        userColumn == 0 && view.keys().size() == 1 && !now.views().contains(view.name())
            ? now.usersSince(before)
            : Optional.empty();
    keys.ifPresentOrElse(
        users -> maintenance.purge(users.stream().filter(groups::holds).toList()),
        () -> maintenance.purge(scan));
  }

  private boolean hasUsersRows() {
    return userColumn >= 0 || erasures.views().contains(view.name());
  }

  private long erasedAt(Erasures known, String key) {
    return known.instant(view.name(), ViewKey.split(key, view.keys().size()), userColumn);
  }
}
