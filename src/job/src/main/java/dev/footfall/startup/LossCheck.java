package dev.footfall.startup;

import dev.footfall.FootfallException;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Rejection;
import dev.footfall.event.text.FormatOptions;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
import dev.footfall.format.ReplayCheck;
import dev.footfall.history.HistoryResolver;
import dev.footfall.pipeline.topic.RecordHeaders;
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
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Refuses a start that would lose data: by dropping state that the stored events cannot rebuild, or
 * by changing an event table so that records which count today would be lost or changed. The user
 * can override each check with {@code --accept-loss}.
 */
public record LossCheck(Store store, Definitions definitions, StartOptions options) {
  private static final int SAMPLED_RECORDS = 100;

  /**
   * Refuses a start that drops state which cannot be rebuilt. Once events have outlived their TTL,
   * the state of a long window is the only record of them.
   *
   * @param kept whether the job keeps the state of the measures that are still defined
   * @param stored what has expired of the events from which dropped state could be rebuilt, by the
   *     id of the table
   */
  void requireRebuildable(Manifest before, boolean kept, Map<Integer, Completeness> stored) {
    List<String> lost = unrebuildable(before, kept, stored);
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
      Manifest before, boolean kept, Map<Integer, Completeness> stored) {
    if (stored.values().stream().allMatch(table -> table.expired() == Long.MIN_VALUE)) {
      return List.of();
    }
    Manifest after = definitions.manifest();
    Optional<Definitions> old = compile(store, before);
    Map<String, Measure> measures = old.map(it -> it.measuresOf(before)).orElse(Map.of());
    List<String> lost = new ArrayList<>();
    for (Manifest.ViewManifest view : before.views()) {
      Predicate<String> isLost =
          name -> {
            Measure measure = measures.get(name);
            return !(kept && after.measures(view.name()).contains(name))
                && stored.entrySet().stream()
                    .filter(
                        table ->
                            measure == null
                                || feeds(old.orElseThrow(), table.getKey(), view.name(), measure))
                    .anyMatch(
                        table ->
                            table
                                    .getValue()
                                    .completeFrom(
                                        measure == null ? TimeWindow.LIFETIME : measure.window())
                                > System.currentTimeMillis());
          };
      view.features().stream()
          .filter(feature -> feature.measures().stream().anyMatch(isLost))
          .forEach(feature -> lost.add(view.name() + " " + feature.qualifier()));
    }
    return lost;
  }

  private static boolean feeds(Definitions old, int tableId, String viewName, Measure measure) {
    View view = old.view(viewName);
    int index = view.measures().indexOf(measure);
    return old.tables().stream()
        .anyMatch(
            table -> old.idOf(table) == tableId && (index < 0 || view.feeds(table.name(), index)));
  }

  /**
   * Decodes a sample of the stored events with the new event table, and refuses the start of a
   * pipeline that has run before if the table newly rejects any. The sample also shows which
   * changes of a column's source are corrections rather than renames. The returned change includes
   * those.
   */
  HistoryChange requireReadable(EventTable table, HistoryChange change, boolean hasRun) {
    HistoryResolver resolver = new HistoryResolver(store, table);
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
                      : isCausedByChange(rejection, current, table))) {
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
  void requireReplayable(EventTable table, HistoryChange change) {
    Map<Integer, Long> start = change.from();
    for (Segment segment :
        change.past().counting(change.origin(), start, change.past().reached(change.origin()))) {
      ParsingRules old =
          change.past().stream(segment.stream()).map(StoredStream::parsingRules).orElse(null);
      if (old != null
          && !(old.fields().equals(table.fields())
              && old.options().equals(FormatOptions.parsing(table))
              && old.format() == table.format())) {
        Map<Integer, Long> from = new TreeMap<>(segment.to());
        from.replaceAll(
            (partition, end) ->
                Math.max(Offsets.at(start, partition), Offsets.at(segment.from(), partition)));
        List<RawRecord> records = new ArrayList<>();
        change
            .log()
            .topics()
            .scan(
                from,
                SAMPLED_RECORDS,
                (position, record) -> {
                  if (position.offset() < Offsets.at(segment.to(), position.partition())) {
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
  private boolean isCausedByChange(
      Rejection rejection, Optional<StoredStream> current, EventTable table) {
    ParsingRules before = current.map(StoredStream::parsingRules).orElse(null);
    ParsingRules after = ParsingRules.of(table, store.settings());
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
   * Compiles the old definitions. If they no longer compile, callers treat every window as
   * unbounded.
   */
  static Optional<Definitions> compile(Store store, Manifest before) {
    try {
      return Optional.of(DefinitionCompiler.compile(before, store.catalog().models()::read));
    } catch (FootfallException gone) {
      return Optional.empty();
    }
  }
}
