package dev.footfall.batch.training;

import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.history.HistoryResolver;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Completeness;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.HistoryExtent;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Where a training set's events come from. */
public sealed interface TrainingEvents {
  /**
   * Files.
   *
   * @param arrival the column that says when each event became known; null if all count from their
   *     own times
   * @param erasures whose earlier events are left out
   */
  record InFiles(Path input, @Nullable String arrival, Erasures erasures)
      implements TrainingEvents {}

  /**
   * The event table.
   *
   * @param asKnown whether arrival times hold events back
   * @param known what the history is known to lack before it is read
   * @param storedUntil the wall time up to which events are stored
   * @param allowIncomplete whether a label may get a value that lacks events
   */
  record Stored(
      History history,
      boolean asKnown,
      Completeness known,
      long storedUntil,
      boolean allowIncomplete)
      implements TrainingEvents {
    public static Stored of(
        Store store,
        Settings settings,
        Definitions definitions,
        boolean asKnown,
        boolean allowIncomplete) {
      store.catalog().requireInstalled();
      History history =
          new HistoryResolver(store, settings, definitions.events())
              .forReading(definitions.pipeline());
      Completeness known =
          Completeness.ofGaps(history)
              .and(
                  Completeness.ofExpiry(
                      history, HistoryExtent.all(history), store.eventLifetime()));
      long storedUntil = StoredUntil.of(store, settings, history, definitions.events().topic());
      return new Stored(history, asKnown, known, storedUntil, allowIncomplete);
    }
  }
}
