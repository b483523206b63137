package dev.footfall.erasure;

import dev.footfall.feature.View;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.MetaTable.Stored;
import dev.footfall.store.meta.StoredCatalog;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * Records which measures still count events that were erased, so that their differences from the
 * stored events are not taken for faults. It names no user and no key. It is stored as JSON.
 *
 * @param hashes how many hashes the erasures had when {@code erase} last finished here
 * @param latest the latest erasure time that they then had
 * @param finishedAt the wall-clock time at which it finished
 * @param measures by {@link #name}, the time of the latest erasure whose events a measure may count
 */
public record ErasureTraces(int hashes, long latest, long finishedAt, Map<String, Long> measures) {
  public static final ErasureTraces NONE =
      new ErasureTraces(0, Long.MIN_VALUE, Long.MIN_VALUE, Map.of());

  private static final String CELL = "erasure-traces";

  public static ErasureTraces read(Store store) {
    return store.meta().value(StoredCatalog.CATALOG, CELL, ErasureTraces.class).orElse(NONE);
  }

  /**
   * Whether all these erasures are described. One that is under way is not, and neither is one from
   * another namespace or an earlier release.
   */
  public boolean describes(Erasures erasures) {
    return erasures.underWay().isEmpty()
        && erasures.instants().size() == hashes
        && erasures.latest() == latest;
  }

  /** Returns the time of the latest erasure that a measure has missed, or Long.MIN_VALUE. */
  public long missedBy(View view, int measure) {
    return measures.getOrDefault(
        name(view, view.measures().get(measure).fingerprint()), Long.MIN_VALUE);
  }

  /** A rebuilt measure has another fingerprint, and so no trace. */
  static String name(View view, String measure) {
    return view.name() + " " + measure;
  }

  /** Records the measures that an erasure leaves affected, before its events are deleted. */
  static void begin(Store store, Erasures before, List<UserSearch> searches, Set<String> affected) {
    long instant = store.erasures().read().latest();
    Set<String> shared = new HashSet<>();
    searches.stream()
        .flatMap(search -> search.views().values().stream())
        .filter(view -> view.ownerColumn() < 0)
        .map(IdExposure::view)
        .forEach(view -> view.fingerprints().forEach(measure -> shared.add(name(view, measure))));
    update(
        store,
        old -> {
          Map<String, Long> measures = new TreeMap<>(old.measures);
          if (!old.describes(before)) {
            shared.forEach(measure -> measures.merge(measure, before.latest(), Math::max));
          }
          affected.forEach(measure -> measures.merge(measure, instant, Math::max));
          return new ErasureTraces(old.hashes, old.latest, old.finishedAt, measures);
        });
  }

  static void finish(Store store) {
    update(
        store,
        old -> {
          Erasures now = store.erasures().read();
          return new ErasureTraces(
              now.instants().size(), now.latest(), System.currentTimeMillis(), old.measures);
        });
  }

  private static void update(Store store, UnaryOperator<ErasureTraces> change) {
    Stored<ErasureTraces> old;
    do {
      old = store.meta().read(StoredCatalog.CATALOG, CELL, ErasureTraces.class).orElse(null);
    } while (!store
        .meta()
        .replace(StoredCatalog.CATALOG, CELL, old, change.apply(old == null ? NONE : old.value())));
  }
}
