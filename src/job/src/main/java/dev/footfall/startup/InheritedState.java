package dev.footfall.startup;

import dev.footfall.feature.Measure;
import dev.footfall.history.HistoryResolver;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.StateNames;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Completeness;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.HistoryExtent;
import java.util.Map;
import java.util.TreeMap;

/**
 * Decides which state of savepoint format 1 is kept although Flink's uncorrected functions built
 * it. Such state is normally filled again. But once some of its events have expired, it is the only
 * record of them, and it is wrong only if one of them met a fault such as an overflow.
 *
 * <p>The state's bytes need no change, because all integer types have one encoding.
 */
public final class InheritedState {
  private InheritedState() {}

  /** Returns the manifest with state names that keep the state which cannot be filled again. */
  public static Manifest keptIn(Store store, Manifest before) {
    if (!before.names().equals(StateNames.NONE) || !store.catalog().installed()) {
      return before;
    }
    return DefinitionCompiler.eventTables(before).stream()
        .findFirst()
        .map(
            table ->
                keptIn(
                    before,
                    LossCheck.compile(store, before)
                        .map(old -> old.measuresOf(before))
                        .orElse(Map.of()),
                    expiry(store, table, before)))
        .orElse(before);
  }

  /**
   * Decides without reading the tables.
   *
   * @param measures the measures as they compile now, by their fingerprints in the manifest
   */
  static Manifest keptIn(Manifest before, Map<String, Measure> measures, Completeness stored) {
    Map<String, String> inherited = new TreeMap<>();
    measures.forEach(
        (old, measure) -> {
          if (!old.equals(measure.fingerprint())
              && stored.completeFrom(measure.window()) > System.currentTimeMillis()) {
            inherited.put(measure.fingerprint(), old);
          }
        });
    Manifest completed = DefinitionCompiler.completed(before);
    return completed.with(completed.tables(), completed.names().inheriting(inherited));
  }

  private static Completeness expiry(Store store, EventTable table, Manifest before) {
    History history = new HistoryResolver(store, table).forReading(before.pipeline());
    return Completeness.ofExpiry(history, HistoryExtent.all(history), store.eventTtl());
  }
}
