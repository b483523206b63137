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
   * @param storedUntil the wall-clock time up to which events have been stored
   * @param allowIncomplete whether to write a label's features even if some of their events are
   *     missing
   */
  record Stored(
      List<TableHistory> histories,
      boolean asKnown,
      List<Completeness> known,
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
      return new Stored(histories, asKnown, known, storedUntil, allowIncomplete);
    }
  }
}
