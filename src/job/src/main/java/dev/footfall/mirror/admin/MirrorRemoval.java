package dev.footfall.mirror.admin;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.mirror.ShardScript;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.Pause;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.MirroredView;
import dev.footfall.store.meta.MirroredViews;
import dev.footfall.store.mirror.MirrorAddress;
import dev.footfall.store.mirror.MirrorSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Removes erased users' rows, or a whole view, from Redis. */
public final class MirrorRemoval {
  private final Store store;
  private final MirroredViews mirrors;

  public MirrorRemoval(Store store) {
    this.store = store;
    mirrors = store.catalog().mirrors();
  }

  /**
   * Removes what the erasures have taken out of HBase from every view that has, or had, a mirror.
   * Afterwards no reader gets it from Redis, even where this failed.
   *
   * @return a line for each view of which Redis may still hold erased rows, with the reason
   */
  public List<String> removeErased() {
    // A row that the job wrote before the erasure is in Redis by then, or else its gate is closed.
    Pause.millis(ShardScript.LEASE.toMillis());
    List<String> failures = new ArrayList<>();
    for (MirroredView mirror : mirrors.all()) {
      try {
        sweep(mirror);
      } catch (FootfallException e) {
        mirrors.update(mirror.view(), MirroredView::invalidated);
        failures.add("%s, at %s: %s".formatted(mirror.view(), mirror.address(), e.getMessage()));
      }
    }
    if (!failures.isEmpty()) {
      Pause.millis(ColumnOwnership.MAX_AGE.toMillis());
    }
    return failures;
  }

  /** Removes all of a view's keys, and then its record. No job may be writing them. */
  public void drop(MirroredView mirror) {
    for (String pipeline : mirror.pipelines()) {
      mirrors.update(mirror.view(), now -> now.writtenBy(pipeline, false));
    }
    mirrors.of(mirror.view()).ifPresent(this::sweep);
    mirrors.remove(mirror.view());
  }

  /**
   * Looks in the settings' Redis. If there is none, or it is another than the job's and has nothing
   * of the view, this looks in the job's too. The settings' password is not sent there.
   */
  private void sweep(MirroredView mirror) {
    if (mirror.shards() == 0) {
      mirrors.update(mirror.view(), MirroredView::invalidated);
      return;
    }
    Optional<String> own = store.settings().get(MirrorSettings.URL).map(MirrorAddress::toString);
    boolean found = own.isPresent() && sweep(mirror, store.settings());
    if (!found && !own.equals(Optional.of(mirror.address()))) {
      sweep(mirror, new Settings(Map.of(MirrorSettings.URL.key(), mirror.address())));
    }
  }

  private boolean sweep(MirroredView mirror, Settings settings) {
    try (RedisCalls redis = new RedisCalls(settings)) {
      MirrorSweep sweep = new MirrorSweep(store, redis, mirror);
      if (!sweep.findOpenShards()) {
        // Nothing is being served, and a replica that missed the sweep must never be continued.
        mirrors.update(mirror.view(), MirroredView::invalidated);
      }
      return sweep.run();
    }
  }
}
