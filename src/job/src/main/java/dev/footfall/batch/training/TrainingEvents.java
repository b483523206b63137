package dev.footfall.batch.training;

import dev.footfall.FootfallException;
import dev.footfall.batch.TableInput;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.history.HistoryResolver;
import dev.footfall.history.TableHistory;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Completeness;
import dev.footfall.store.meta.Erasures;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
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
   * @param known what each measure of the view is known to lack, through gaps and the TTL, before
   *     any event is read
   * @param rowsFrom for each measure, the first as-of time at which the retention has removed none
   *     of the keyed rows that it needs
   * @param storedUntil the wall-clock time up to which events have been stored
   * @param allowIncomplete whether to write a label's features even if some of their events are
   *     missing
   */
  record Stored(
      List<TableHistory> histories,
      boolean asKnown,
      List<Completeness> known,
      List<Long> rowsFrom,
      long storedUntil,
      boolean allowIncomplete)
      implements TrainingEvents {
    public static Stored of(
        Store store, Definitions definitions, View view, boolean asKnown, boolean allowIncomplete) {
      store.catalog().requireInstalled();
      List<TableHistory> histories =
          definitions.tablesOf(view).stream()
              .map(
                  table ->
                      new TableHistory(
                          table,
                          new HistoryResolver(store, table).forReading(definitions.pipeline())))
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
      List<Completeness> known =
          IntStream.range(0, view.measures().size())
              .mapToObj(
                  measure ->
                      histories.stream()
                          .filter(source -> view.feeds(source.table().name(), measure))
                          .map(
                              source ->
                                  Completeness.ofGaps(source.history()).and(source.expiry(ttl)))
                          .reduce(Completeness::and)
                          .orElseThrow())
              .toList();
      long storedUntil =
          histories.stream()
              .mapToLong(source -> StoredUntil.of(store, source.history(), source.table()))
              .min()
              .orElseThrow();
      List<Long> rowsFrom =
          IntStream.range(0, view.measures().size())
              .mapToObj(measure -> rowsFrom(store, histories, view, measure))
              .toList();
      return new Stored(histories, asKnown, known, rowsFrom, storedUntil, allowIncomplete);
    }

    /** Returns the first as-of time at which the measure is not known to lack anything. */
    long completeFrom(View view, int measure) {
      return Math.max(
          known.get(measure).completeFrom(view.measures().get(measure).window()),
          rowsFrom.get(measure));
    }

    private static long rowsFrom(
        Store store, List<TableHistory> histories, View view, int measure) {
      return 1
          + histories.stream()
              .filter(source -> view.feeds(source.table().name(), measure))
              .mapToLong(source -> store.catalog().sweeps().removedUntil(source.history()))
              .max()
              .orElseThrow();
    }
  }
}
