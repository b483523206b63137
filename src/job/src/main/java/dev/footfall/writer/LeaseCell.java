package dev.footfall.writer;

import dev.footfall.FootfallException;
import dev.footfall.store.hbase.Pause;
import dev.footfall.store.meta.KeyGroupAssignment;
import dev.footfall.store.meta.MetaTable;
import dev.footfall.store.meta.MetaTable.Stored;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.UnaryOperator;

/**
 * One writer's lease in the meta table. A pipeline's view has one row, with a cell for each range
 * of key groups, so renewals never contend.
 *
 * <p>To acquire, a writer revokes the lapsed leases that overlap its range, writes its own, and
 * reads the row again. Of two that overlap, at least one then sees the other, and withdraws. Clocks
 * decide only when a lease may be revoked; that stamps never overlap rests on the stored ceilings.
 */
public final class LeaseCell {
  private static final int TERMS_TO_WAIT = 3;
  private static final long SKEW_MILLIS = 60_000;

  /** When a lease was first seen to be as it now is. */
  private record Sighting(Lease lease, long nanos) {}

  private final MetaTable meta;
  private final String pipeline;
  private final String view;
  private final KeyGroupAssignment share;
  private final Duration term;
  private final String row;
  private final String cell;
  private final String holder = UUID.randomUUID().toString();
  private final Map<String, Sighting> sightings = new HashMap<>();

  LeaseCell(MetaTable meta, String pipeline, String view, KeyGroupAssignment share, Duration term) {
    this.meta = meta;
    this.pipeline = pipeline;
    this.view = view;
    this.share = share;
    this.term = term;
    this.row = row(pipeline, view);
    this.cell = share.firstGroup() + "-" + share.lastGroup();
  }

  /**
   * The highest stamp that the pipeline can have used in the view. Throws if it is still writing.
   */
  public static long lastCeiling(MetaTable meta, String pipeline, String view) {
    Map<String, Stored<Lease>> leases = meta.readRow(row(pipeline, view), Lease.class);
    Optional<Lease> open =
        leases.values().stream()
            .map(Stored::value)
            .filter(
                lease ->
                    !lease.ended() && lease.ceiling() > System.currentTimeMillis() - SKEW_MILLIS)
            .findAny();
    if (open.isPresent()) {
      Pause.millis(LeasedTimestamps.TERM.toMillis() / 2);
      Map<String, Stored<Lease>> later = meta.readRow(row(pipeline, view), Lease.class);
      if (later.values().stream()
          .anyMatch(lease -> !lease.value().ended() && !leases.containsValue(lease))) {
        throw new FootfallException(
            "Job %s is still writing %s for the pipeline '%s'. Stop it first; to change its features, use `footfall upgrade`."
                .formatted(open.get().job(), view, pipeline));
      }
    }
    return leases.values().stream().mapToLong(lease -> lease.value().ceiling()).max().orElse(0);
  }

  private static String row(String pipeline, String view) {
    return "leases:" + view + ":" + pipeline;
  }

  Duration term() {
    return term;
  }

  /** Takes the lease, and returns the highest stamp that any earlier writer may have used. */
  long acquire() {
    long deadline = System.nanoTime() + term.multipliedBy(TERMS_TO_WAIT).toNanos();
    while (true) {
      Map<String, Stored<Lease>> leases = overlapping();
      leases.forEach((name, lease) -> revokeIfLapsed(name, lease, deadline));
      if (!hasRival(leases) && claim(leases)) {
        Map<String, Stored<Lease>> after = overlapping();
        long floor = Math.max(floor(leases), floor(after));
        if (!hasRival(after)) {
          return floor;
        }
        update(lease -> lease.endedAt(floor(leases)));
      }
      Pause.millis(ThreadLocalRandom.current().nextLong(1, 2 + term.toMillis() / 25));
    }
  }

  /** Changes the lease if this writer still holds it, and says whether it does. */
  boolean update(UnaryOperator<Lease> change) {
    while (true) {
      // Reading first also finds an earlier change whose acknowledgement was lost.
      Stored<Lease> stored = meta.read(row, cell, Lease.class).orElse(null);
      if (stored == null || stored.value().ended() || !isOwn(stored.value())) {
        return false;
      }
      if (meta.replace(row, cell, stored, change.apply(stored.value()))) {
        return true;
      }
    }
  }

  FootfallException lost() {
    return new FootfallException(
        String.format(
            "Job %s lost its lease on %s to a newer writer of the pipeline '%s', and has stopped"
                + " writing. Run one job for each pipeline.",
            share.job(), view, pipeline));
  }

  private boolean claim(Map<String, Stored<Lease>> leases) {
    long ceiling = Math.max(floor(leases), System.currentTimeMillis()) + term.toMillis();
    Lease lease =
        new Lease(share.job(), holder, share.firstGroup(), share.lastGroup(), ceiling, false);
    return meta.replace(row, cell, leases.get(cell), lease);
  }

  private void revokeIfLapsed(String name, Stored<Lease> stored, long deadline) {
    Lease lease = stored.value();
    if (lease.ended() || isOwn(lease)) {
      return;
    }
    long now = System.nanoTime();
    Sighting seen =
        sightings.merge(
            name,
            new Sighting(lease, now),
            (old, fresh) -> old.lease().equals(lease) ? old : fresh);
    if (System.currentTimeMillis() > lease.ceiling() || now - seen.nanos() > term.toNanos()) {
      meta.replace(row, name, stored, lease.endedAt(lease.ceiling()));
    } else if (seen.nanos() - deadline > 0) {
      throw new FootfallException(
          String.format(
              "Job %s is already writing %s for the pipeline '%s'. Stop it first, or give this"
                  + " file another 'pipeline.name'.",
              lease.job(), view, pipeline));
    }
  }

  private Map<String, Stored<Lease>> overlapping() {
    Map<String, Stored<Lease>> leases = meta.readRow(row, Lease.class);
    leases.values().removeIf(stored -> !stored.value().overlaps(share));
    return leases;
  }

  private boolean hasRival(Map<String, Stored<Lease>> leases) {
    return leases.values().stream()
        .map(Stored::value)
        .anyMatch(lease -> !lease.ended() && !isOwn(lease));
  }

  private static long floor(Map<String, Stored<Lease>> leases) {
    return leases.values().stream()
        .map(Stored::value)
        .filter(Lease::ended)
        .mapToLong(Lease::ceiling)
        .max()
        .orElse(0);
  }

  private boolean isOwn(Lease lease) {
    return lease.holder().equals(holder);
  }
}
