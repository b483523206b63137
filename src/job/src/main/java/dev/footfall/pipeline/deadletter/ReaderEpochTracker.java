package dev.footfall.pipeline.deadletter;

import dev.footfall.FootfallException;
import dev.footfall.event.Position;
import dev.footfall.event.Reason;
import dev.footfall.pipeline.runtime.JobMetadata;
import dev.footfall.pipeline.runtime.JobRole;
import dev.footfall.pipeline.runtime.Restarts;
import dev.footfall.store.meta.ReaderEpochs;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * The {@link ReaderEpochs} of one task's partitions. A start is on record before its first verdict,
 * so a dead letter or a copy from offsets that are being read again is void from then on.
 */
public final class ReaderEpochTracker {
  private final String pipeline;
  private final JobMetadata metadata;
  private final JobRole role;
  private final Map<Integer, ReaderEpochs> partitions = new HashMap<>();

  // For a job that stores nothing: where it began, and what it has rejected as too early.
  private final Map<Integer, Long> starts = new HashMap<>();
  private final Set<Position> early = new HashSet<>();

  public ReaderEpochTracker(String pipeline, JobRole role, JobMetadata metadata) {
    this.pipeline = pipeline;
    this.metadata = metadata;
    this.role = role;
  }

  public void begin(Position start) {
    starts.put(start.partition(), start.offset());
    if (role.ownsHistory()) {
      load(
          start.partition(),
          () -> {
            ReaderEpochs readings =
                metadata
                    .readerEpochs(pipeline, start.partition())
                    .then(new ReaderEpochs.Start(start.offset(), UUID.randomUUID().toString()));
            metadata.recordReaderEpochs(start.partition(), readings);
            return readings;
          });
    }
  }

  /** Whether a copy with this trail counts. Beside a host, it does if it counts for the host. */
  public boolean counts(ResendHistory trail, int partition) {
    // Such a job reads with today's definitions, and so may have accepted what the host had not.
    long original = trail.firstOffset(0);
    if (!role.ownsViews()
        && original >= starts.getOrDefault(partition, 0L)
        && !early.contains(new Position(partition, original))) {
      return false;
    }
    String host = role.host();
    if (host != null && !trail.standsIn(of(partition))) {
      load(partition, () -> metadata.readerEpochs(host, partition));
    }
    return trail.standsIn(of(partition));
  }

  public void rejected(Position position, Reason reason) {
    if (!role.ownsViews() && role.host() != null && reason == Reason.FUTURE_TIME) {
      early.add(position);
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
