package dev.footfall.batch.training;

import dev.footfall.feature.Definitions;
import dev.footfall.file.Location;
import dev.footfall.history.HistoryResolver;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Completeness;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.HistoryExtent;
import org.jspecify.annotations.Nullable;

/** Says where a training set's events come from: files, or the event table in HBase. */
public sealed interface TrainingEvents {
  /**
   * Events that are read from files.
   *
   * @param arrival the column that says when each event became known, or null if every event counts
   *     from its event time
   * @param erasures the erased users, whose events from before their erasure are left out
   */
  record InFiles(Location input, @Nullable String arrival, Erasures erasures)
      implements TrainingEvents {}

  /**
   * Events that are read from the event table.
   *
   * @param asKnown whether an event counts only from its arrival time, if that is later than its
   *     event time
   * @param known what the history is known to lack, through gaps and the TTL, before any event is
   *     read
   * @param storedUntil the wall-clock time up to which events have been stored
   * @param allowIncomplete whether to write a label's features even if some of their events are
   *     missing
   */
  record Stored(
      History history,
      boolean asKnown,
      Completeness known,
      long storedUntil,
      boolean allowIncomplete)
      implements TrainingEvents {
    public static Stored of(
        Store store, Definitions definitions, boolean asKnown, boolean allowIncomplete) {
      store.catalog().requireInstalled();
      History history =
          new HistoryResolver(store, definitions.events()).forReading(definitions.pipeline());
      Completeness known =
          Completeness.ofGaps(history)
              .and(Completeness.ofExpiry(history, HistoryExtent.all(history), store.eventTtl()));
      long storedUntil = StoredUntil.of(store, history, definitions.events().topic());
      return new Stored(history, asKnown, known, storedUntil, allowIncomplete);
    }
  }
}
