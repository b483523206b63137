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
 * Acquires and updates one writer's {@link Lease} in the meta table. Each view of a pipeline has
 * one row there, with a cell for each range of key groups, so writers do not contend when they
 * renew.
 *
 * <p>To acquire a lease, a writer revokes the expired leases that overlap its range, writes its own
 * lease, and reads the row again. If two overlapping writers do this at once, at least one sees the
 * other and withdraws. Clocks only decide when a lease may be revoked. The stored ceilings
 * guarantee that two writers' timestamps never overlap, even if clocks are wrong.
 */
public final class LeaseCell {
  private static final int TERMS_TO_WAIT = 3;
  private static final long CLOCK_SKEW_MILLIS = 60_000;

  /**
   * A lease, and the {@link System#nanoTime} at which this writer first saw it with this content.
   */
  private record Observation(Lease lease, long nanos) {}

  private final MetaTable meta;
  private final String pipeline;
  private final String view;
  private final KeyGroupAssignment assignment;
  private final Duration term;
  private final String row;
  private final String cell;
  private final String holder = UUID.randomUUID().toString();
  private final Map<String, Observation> observations = new HashMap<>();

  LeaseCell(
      MetaTable meta, String pipeline, String view, KeyGroupAssignment assignment, Duration term) {
    this.meta = meta;
    this.pipeline = pipeline;
    this.view = view;
    this.assignment = assignment;
    this.term = term;
    this.row = row(pipeline, view);
    this.cell = assignment.firstGroup() + "-" + assignment.lastGroup();
  }

  /**
   * Returns the highest timestamp that the pipeline can have used in the view. If a lease looks
   * active, this waits half a term, and throws if a job renews or takes a lease in that time.
   */
  public static long lastCeiling(MetaTable meta, String pipeline, String view) {
    Map<String, Stored<Lease>> leases = meta.readRow(row(pipeline, view), Lease.class);
    Optional<Lease> open =
        leases.values().stream()
            .map(Stored::value)
            .filter(
                lease ->
                    !lease.ended()
                        && lease.ceiling() > System.currentTimeMillis() - CLOCK_SKEW_MILLIS)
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

  /**
   * Takes the lease, and returns the highest timestamp that any earlier writer may have used.
   * Throws if another writer keeps renewing an overlapping lease.
   */
  long acquire() {
    long deadline = System.nanoTime() + term.multipliedBy(TERMS_TO_WAIT).toNanos();
    while (true) {
      Map<String, Stored<Lease>> leases = overlapping();
      leases.forEach((name, lease) -> revokeIfExpired(name, lease, deadline));
      if (!hasOtherHolder(leases) && tryWriteOwnLease(leases)) {
        Map<String, Stored<Lease>> after = overlapping();
        long floor = Math.max(floor(leases), floor(after));
        if (!hasOtherHolder(after)) {
          return floor;
        }
        update(lease -> lease.endedAt(floor(leases)));
      }
      Pause.millis(ThreadLocalRandom.current().nextLong(1, 2 + term.toMillis() / 25));
    }
  }

  /** Changes the lease if this writer still holds it. Returns false if the lease is lost. */
  boolean update(UnaryOperator<Lease> change) {
    while (true) {
      // Read the cell each time, because an earlier change may have succeeded even though
      // its acknowledgement was lost.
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
            assignment.job(), view, pipeline));
  }

  private boolean tryWriteOwnLease(Map<String, Stored<Lease>> leases) {
    long ceiling = Math.max(floor(leases), System.currentTimeMillis()) + term.toMillis();
    Lease lease =
        new Lease(
            assignment.job(),
            holder,
            assignment.firstGroup(),
            assignment.lastGroup(),
            ceiling,
            false);
    return meta.replace(row, cell, leases.get(cell), lease);
  }

  private void revokeIfExpired(String name, Stored<Lease> stored, long deadline) {
    Lease lease = stored.value();
    if (lease.ended() || isOwn(lease)) {
      return;
    }
    long now = System.nanoTime();
    Observation seen =
        observations.merge(
            name,
            new Observation(lease, now),
            (old, latest) -> old.lease().equals(lease) ? old : latest);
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
    leases.values().removeIf(stored -> !stored.value().overlaps(assignment));
    return leases;
  }

  private boolean hasOtherHolder(Map<String, Stored<Lease>> leases) {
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
