package dev.footfall.startup;

import dev.footfall.FootfallException;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Rejection;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.Measure;
import dev.footfall.format.ReplayCheck;
import dev.footfall.history.HistoryResolver;
import dev.footfall.pipeline.topic.RecordHeaders;
import dev.footfall.pipeline.topic.TopicScan;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Manifest;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Completeness;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.HistoryExtent;
import dev.footfall.store.meta.Offsets;
import dev.footfall.store.meta.ParsingRules;
import dev.footfall.store.meta.Segment;
import dev.footfall.store.meta.StoredStream;
import dev.footfall.time.TimeWindow;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Refuses a start that would lose data: by dropping state that the stored events cannot rebuild, or
 * by changing the event table so that records which count today would be lost or changed. The user
 * can override each check with {@code --accept-loss}.
 */
public record LossCheck(Store store, Definitions definitions, StartOptions options) {
  private static final int SAMPLED_RECORDS = 100;

  /**
   * Refuses a start that drops state which cannot be rebuilt. Once events have outlived their TTL,
   * the state of a long window is the only record of them.
   *
   * @param kept whether the job keeps the state of the measures that are still defined
   * @param extent the stored events from which dropped state could be rebuilt
   */
  void requireRebuildable(Manifest before, boolean kept, History history, HistoryExtent extent) {
    List<String> lost = unrebuildable(before, kept, history, extent);
    if (!lost.isEmpty()) {
      options.requireLossAccepted(
          "This would drop the state of %s. Some of their events have outlived the event table's TTL, so their values could never be built again. To keep them, keep their views' names and their definitions as they are, go on from the saved state, and add any new form under another name."
              .formatted(String.join(", ", lost)));
    }
  }

  /**
   * Returns the features that {@link #requireRebuildable} would refuse to drop, each as its view's
   * name and its qualifier.
   */
  public List<String> unrebuildable(
      Manifest before, boolean kept, History history, HistoryExtent extent) {
    Manifest after = definitions.manifest();
    Completeness stored = Completeness.ofExpiry(history, extent, store.eventTtl());
    if (stored.expired() == Long.MIN_VALUE) {
      return List.of();
    }
    Map<String, Measure> measures = measures(store, before);
    List<String> lost = new ArrayList<>();
    for (Manifest.ViewManifest view : before.views()) {
      view.features().stream()
          .filter(
              feature ->
                  feature.measures().stream()
                      .anyMatch(
                          measure ->
                              !(kept && after.measures(view.name()).contains(measure))
                                  && stored.completeFrom(
                                          Optional.ofNullable(measures.get(measure))
                                              .map(Measure::window)
                                              .orElse(TimeWindow.LIFETIME))
                                      > System.currentTimeMillis()))
          .forEach(feature -> lost.add(view.name() + " " + feature.qualifier()));
    }
    return lost;
  }

  /**
   * Decodes a sample of the stored events with the new event table, and refuses the start of a
   * pipeline that has run before if the table newly rejects any. The sample also shows which
   * changes of a column's source are corrections rather than renames. The returned change includes
   * those.
   */
  HistoryChange requireReadable(HistoryChange change, boolean hasRun) {
    HistoryResolver resolver = new HistoryResolver(store, definitions.events());
    if (!resolver.hasNewParsingRules(change.past())) {
      return change;
    }
    Optional<StoredStream> current = change.past().current();
    HistoryExtent stored = change.stored();
    List<Rejection> rejections = new ArrayList<>();
    History corrected =
        resolver.withCorrections(
            change.past(),
            event -> {
              Rejection rejection = event.rejection();
              if (rejection != null
                  && (event.row() == null
                      ? stored.contains(event.stream(), event.position())
                      : isCausedByChange(rejection, current))) {
                rejections.add(rejection);
              }
            });
    if (hasRun && !rejections.isEmpty()) {
      options.requireLossAccepted(
          "This event table cannot read %,d of the stored events that were sampled (%s). Records like them count today, and would be missing from every feature. Declare such a column STRING, and convert it in the view with TRY_CAST."
              .formatted(rejections.size(), rejections.get(0).detail()));
    }
    return change.with(corrected);
  }

  /**
   * Refuses a start that would read old records again under a changed event table, if a sample
   * shows that this loses data. The events that the job decodes would replace those that are
   * stored.
   */
  void requireReplayable(HistoryChange change) {
    EventTable table = definitions.events();
    Map<Integer, Long> start = change.from();
    for (Segment segment :
        change.past().counting(change.origin(), start, change.past().reached(change.origin()))) {
      ParsingRules old =
          change.past().stream(segment.stream()).map(StoredStream::parsingRules).orElse(null);
      if (old != null
          && !(old.fields().equals(table.fields())
              && old.options().equals(table.options())
              && old.format() == table.format())) {
        Map<Integer, Long> from = new TreeMap<>(segment.to());
        from.replaceAll(
            (partition, end) ->
                Math.max(Offsets.at(start, partition), Offsets.at(segment.from(), partition)));
        List<RawRecord> records = new ArrayList<>();
        TopicScan.from(
            table.topic(),
            store.settings(),
            from,
            SAMPLED_RECORDS,
            record -> {
              if (record.offset() < Offsets.at(segment.to(), record.partition())) {
                records.add(RecordHeaders.read(record));
              }
            });
        ReplayCheck.loss(old.over(table.topic(), old.fields()), table, records)
            .ifPresent(
                loss ->
                    options.requireLossAccepted(
                        "This start reads old records of %s again, but %s. Their stored events would be replaced. `footfall upgrade` changes the table and keeps them."
                            .formatted(table.topic(), loss)));
      }
    }
  }

  /**
   * Returns whether a rejection was caused by a column that is new or changed in this event table.
   * A rejection's detail starts with the column's name.
   */
  private boolean isCausedByChange(Rejection rejection, Optional<StoredStream> current) {
    ParsingRules before = current.map(StoredStream::parsingRules).orElse(null);
    ParsingRules after = ParsingRules.of(definitions.events(), store.settings());
    return before == null
        || Stream.concat(
                after.fields().stream()
                    .filter(field -> !before.fields().contains(field))
                    .map(EventTable.Field::name),
                after.computed().keySet().stream()
                    .filter(
                        name ->
                            !Objects.equals(
                                after.computed().get(name), before.computed().get(name))))
            .anyMatch(name -> rejection.detail().startsWith(name + ": "));
  }

  /**
   * Returns each old measure, by its stored fingerprint. If the old definitions no longer compile,
   * the map is empty, and the caller treats every window as unbounded.
   */
  static Map<String, Measure> measures(Store store, Manifest before) {
    try {
      return DefinitionCompiler.compile(before, store.catalog().models()::read).measuresOf(before);
    } catch (FootfallException gone) {
      return Map.of();
    }
  }
}
