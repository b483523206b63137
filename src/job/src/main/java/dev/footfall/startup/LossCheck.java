package dev.footfall.startup;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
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
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Refuses a start that would drop what history cannot give back, or change features that are not
 * meant to change.
 */
public record LossCheck(
    Store store, Settings settings, Definitions definitions, StartOptions options) {
  private static final int PEEKED_RECORDS = 100;

  /**
   * Past the events' TTL, state is the only copy of a long window.
   *
   * @param kept whether the job keeps the state of the measures that it still has
   * @param extent the stored events from which the dropped state could be built again
   */
  void requireRebuildable(Manifest before, boolean kept, History history, HistoryExtent extent) {
    List<String> lost = unrebuildable(before, kept, history, extent);
    if (!lost.isEmpty()) {
      options.refuse(
          "This would drop the state of %s. Some of their events have outlived the event table's TTL, so their values could never be built again. To keep them, keep their views' names and their definitions as they are, go on from the saved state, and add any new form under another name."
              .formatted(String.join(", ", lost)));
    }
  }

  /** The features that {@link #requireRebuildable} refuses, each after its view. */
  public List<String> unrebuildable(
      Manifest before, boolean kept, History history, HistoryExtent extent) {
    Manifest after = definitions.manifest();
    Completeness stored = Completeness.ofExpiry(history, extent, store.eventLifetime());
    if (stored.expired() == Long.MIN_VALUE) {
      return List.of();
    }
    Map<String, TimeWindow> windows = windows(before);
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
                                          windows.getOrDefault(measure, TimeWindow.LIFETIME))
                                      > System.currentTimeMillis()))
          .forEach(feature -> lost.add(view.name() + " " + feature.qualifier()));
    }
    return lost;
  }

  /**
   * Returns the change with the corrections of sources that a sample of the stored events shows.
   */
  HistoryChange requireReadable(HistoryChange change, boolean hasRun) {
    HistoryResolver resolver = new HistoryResolver(store, settings, definitions.events());
    if (!resolver.isReadAnew(change.past())) {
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
                      : isNew(rejection, current))) {
                rejections.add(rejection);
              }
            });
    if (hasRun && !rejections.isEmpty()) {
      options.refuse(
          "This event table cannot read %,d of the stored events that were sampled (%s). Records like them count today, and would be missing from every feature. Declare such a column STRING, and convert it in the view with TRY_CAST."
              .formatted(rejections.size(), rejections.get(0).detail()));
    }
    return change.with(corrected);
  }

  /**
   * A replay reads old records under the new table, and what it makes of them replaces what is
   * stored.
   */
  void requireReplayable(HistoryChange change) {
    EventTable table = definitions.events();
    Map<Integer, Long> start = change.from();
    for (Segment segment :
        change.past().counting(change.origin(), start, change.past().reached(change.origin()))) {
      ParsingRules then =
          change.past().stream(segment.stream()).map(StoredStream::reading).orElse(null);
      if (then != null
          && !(then.fields().equals(table.fields())
              && then.options().equals(table.options())
              && then.format() == table.format())) {
        Map<Integer, Long> from = new TreeMap<>(segment.to());
        from.replaceAll(
            (partition, end) ->
                Math.max(Offsets.at(start, partition), Offsets.at(segment.from(), partition)));
        List<RawRecord> records = new ArrayList<>();
        TopicScan.from(
            table.topic(),
            settings,
            from,
            PEEKED_RECORDS,
            record -> {
              if (record.offset() < Offsets.at(segment.to(), record.partition())) {
                records.add(RecordHeaders.read(record));
              }
            });
        ReplayCheck.loss(then.over(table.topic(), then.fields()), table, records)
            .ifPresent(
                loss ->
                    options.refuse(
                        "This start reads old records of %s again, but %s. Their stored events would be replaced. `footfall upgrade` changes the table and keeps them."
                            .formatted(table.topic(), loss)));
      }
    }
  }

  /**
   * Whether the rejection is by a column that the running table does not have in this form. Its
   * detail starts with the column.
   */
  private boolean isNew(Rejection rejection, Optional<StoredStream> current) {
    ParsingRules before = current.map(StoredStream::reading).orElse(null);
    ParsingRules after = ParsingRules.of(definitions.events(), settings);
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
   * By fingerprint. If the old definitions no longer compile, every window is taken to have no
   * bound.
   */
  private Map<String, TimeWindow> windows(Manifest before) {
    try {
      return DefinitionCompiler.compile(before, store.catalog().models()::read).views().stream()
          .flatMap(view -> view.measures().stream())
          .collect(Collectors.toMap(Measure::fingerprint, Measure::window, (one, same) -> one));
    } catch (FootfallException gone) {
      return Map.of();
    }
  }
}
