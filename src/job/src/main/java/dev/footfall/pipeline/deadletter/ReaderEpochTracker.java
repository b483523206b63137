package dev.footfall.pipeline.deadletter;

import dev.footfall.FootfallException;
import dev.footfall.event.Position;
import dev.footfall.event.Reason;
import dev.footfall.pipeline.runtime.JobMetadata;
import dev.footfall.pipeline.runtime.JobRole;
import dev.footfall.pipeline.runtime.Restarts;
import dev.footfall.store.meta.ReaderEpochs;
import dev.footfall.store.meta.TableKey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * Keeps the {@link ReaderEpochs} of one intake task's partitions of one event table, and uses them
 * to decide whether a resent dead letter counts.
 *
 * <p>A task records a new epoch before it evaluates any record of a partition. It will evaluate
 * every later offset again, so from then on it ignores copies that were resent from earlier
 * rejections of those offsets. A record therefore counts at most once.
 */
public final class ReaderEpochTracker {
  private final TableKey table;
  private final JobMetadata metadata;
  private final JobRole role;
  private final Map<Integer, ReaderEpochs> partitions = new HashMap<>();

  // A job that stores nothing has no epochs. It remembers instead where it started, and which
  // records it rejected because their time was in the future.
  private final Map<Integer, Long> starts = new HashMap<>();
  private final Set<Position> rejectedAsFuture = new HashSet<>();

  /** Creates a tracker. In a job that has a host, the table is the host's. */
  public ReaderEpochTracker(TableKey table, JobRole role, JobMetadata metadata) {
    this.table = table;
    this.metadata = metadata;
    this.role = role;
  }

  /** Starts a new epoch. The task must call this before it reads the partition. */
  public void begin(Position start) {
    starts.put(start.partition(), start.offset());
    if (role.ownsHistory()) {
      load(
          start.partition(),
          () -> {
            ReaderEpochs epochs =
                metadata
                    .readerEpochs(table, start.partition())
                    .then(new ReaderEpochs.Start(start.offset(), UUID.randomUUID().toString()));
            metadata.recordReaderEpochs(table, start.partition(), epochs);
            return epochs;
          });
    }
  }

  /**
   * Returns whether a resent copy with this resend history counts. In a job that has a host, the
   * copy counts only if it counts for the host.
   */
  public boolean acceptsCopy(ResendHistory resends, int partition) {
    // A job that stores nothing uses the current definitions, so it may already have accepted the
    // original record that the host once rejected.
    long original = resends.firstOffset(0);
    if (!role.ownsViews()
        && original >= starts.getOrDefault(partition, 0L)
        && !rejectedAsFuture.contains(new Position(partition, original))) {
      return false;
    }
    if (role.host() != null && !resends.isValidIn(of(partition))) {
      load(partition, () -> metadata.readerEpochs(table, partition));
    }
    return resends.isValidIn(of(partition));
  }

  public void rejected(Position position, Reason reason) {
    if (!role.ownsViews() && role.host() != null && reason == Reason.FUTURE_TIME) {
      rejectedAsFuture.add(position);
    }
  }

  public ReaderEpochs of(int partition) {
    return partitions.getOrDefault(partition, ReaderEpochs.NONE);
  }

  private void load(int partition, Supplier<ReaderEpochs> source) {
    try {
      partitions.put(partition, source.get());
    } catch (FootfallException e) {
      throw Restarts.classify(e);
    }
  }
}
