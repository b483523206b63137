package dev.footfall.skew;

import dev.footfall.history.PastEvent;
import dev.footfall.store.meta.StoredStream;

/**
 * When an event or a version can have reached the job.
 *
 * @param earliest the wall-clock time before which the job cannot have had it
 * @param settled a heartbeat after this time proves that the job had applied it
 */
record Arrival(int partition, long earliest, long settled) {
  /** No heartbeat covers the timer that counts an event from the future once its time has come. */
  private static final long EARLY_EVENT_MILLIS = 60_000;

  /**
   * Reads the times of a stored event. Its arrival time may be a producer's guess, so it counts as
   * settled only once it was stored too.
   */
  static Arrival of(PastEvent event) {
    long arrival = event.arrival();
    long due = event.time() + (event.time() > arrival + Read.CLOCK_MARGIN ? EARLY_EVENT_MILLIS : 0);
    long settled = Math.max(Math.max(arrival, due), event.stored().cellTimestamp());
    StoredStream.Load load = event.stream().load();
    return load == null
        ? new Arrival(event.position().partition(), arrival, settled)
        : new Arrival(-1, load.at(), Math.max(settled, load.at()));
  }

  Arrival settledLaterBy(long millis) {
    return new Arrival(partition, earliest, settled + millis);
  }

  /** A version's effect is also there once a later version of its key has been applied. */
  Arrival orThatOf(Arrival later) {
    return new Arrival(
        later.partition, Math.min(earliest, later.earliest), Math.min(settled, later.settled));
  }
}
