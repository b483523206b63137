package dev.footfall.batch.training;

import dev.footfall.FootfallException;
import dev.footfall.batch.TableInput;
import dev.footfall.history.HistoryResolver;
import dev.footfall.history.TableHistory;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Completeness;
import dev.footfall.store.meta.Erasures;
import dev.footfall.time.TimeWindow;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
  record InFiles(List<TableInput> inputs, @Nullable String arrival, Erasures erasures)
      implements TrainingEvents {}

  /**
   * Events that are read from the event table.
   *
   * @param asKnown whether an event counts only from its arrival time, if that is later than its
   *     event time
   * @param completeFrom by the id of each of the inputs' columns, the first as-of time at which it
   *     is not known to lack anything through gaps, the TTL or the removal of old versions
   * @param storedUntil the wall-clock time up to which events have been stored
   * @param allowIncomplete whether to write a label's features even if some of their events are
   *     missing
   */
  record Stored(
      List<TableHistory> histories,
      boolean asKnown,
      Map<String, Long> completeFrom,
      long storedUntil,
      boolean allowIncomplete)
      implements TrainingEvents {
    public static Stored of(
        Store store, TrainingView view, boolean asKnown, boolean allowIncomplete) {
      store.catalog().requireInstalled();
      LookupInputs inputs = view.inputs();
      List<TableHistory> histories =
          inputs.tables().stream()
              .map(
                  table ->
                      new TableHistory(
                          table,
                          new HistoryResolver(store, table)
                              .forReading(inputs.definitions().pipeline())))
              .toList();
      for (TableHistory source : histories) {
        if (source.history().streams().isEmpty()) {
          throw new FootfallException(
              "No events of the topic '"
                  + source.table().topic()
                  + "' are stored. Name a file with --input.");
        }
      }
      Duration ttl = store.eventTtl();
      Map<String, Long> completeFrom = new HashMap<>();
      for (TableHistory source : histories) {
        Completeness known = Completeness.ofGaps(source.history()).and(source.expiry(ttl));
        long rowsFrom = store.catalog().sweeps().removedUntil(source.history()) + 1;
        for (InputColumn column : InputColumn.all(inputs)) {
          for (TimeWindow window : column.windowsOver(source.table().name())) {
            completeFrom.merge(
                column.id(), Math.max(known.completeFrom(window), rowsFrom), Math::max);
          }
        }
      }
      long storedUntil =
          histories.stream()
              .mapToLong(source -> StoredUntil.of(store, source.history(), source.table()))
              .min()
              .orElseThrow();
      return new Stored(histories, asKnown, completeFrom, storedUntil, allowIncomplete);
    }
  }
}
