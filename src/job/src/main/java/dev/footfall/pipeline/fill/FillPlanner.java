package dev.footfall.pipeline.fill;

import dev.footfall.event.Limits;
import dev.footfall.feature.Branch;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.pipeline.runtime.JoinStages;
import dev.footfall.pipeline.runtime.ViewClock;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.UpgradePlan;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.HistoryExtent;
import dev.footfall.store.meta.Offsets;
import dev.footfall.store.meta.StoredStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;

/**
 * Works out which stored rows a starting job must read, from its restored state and its
 * definitions. Every task comes to the same result.
 *
 * @param before the restored state, or {@link FillState#NONE}
 * @param ranges the number of splits into which an HBase table is divided
 */
record FillPlanner(Definitions definitions, FillState before, int ranges) {
  /**
   * Where one event table starts.
   *
   * @param next the offsets from which the job reads
   * @param storedUntil for a table that the state lacks, an upper bound on the time of the events
   *     before those offsets
   */
  record Start(History history, Map<Integer, Long> next, long storedUntil) {
    HistoryExtent extent() {
      return HistoryExtent.below(history, next);
    }

    boolean hasStored() {
      return !extent().whole().isEmpty() || Offsets.exceeds(next, Map.of());
    }
  }

  private interface TermTest {
    boolean test(String view, String measure, String term);
  }

  /**
   * Returns the state for this start. It has splits for the rows of revised views, for new terms,
   * and for stored events that the existing terms have not counted. With no restored state, the
   * views are also scanned for rows that an earlier job has left.
   *
   * @param starts in the order of the definitions' tables
   * @param revisions of the views that the pipeline owns or has dropped
   */
  FillState plan(List<Start> starts, Map<String, Long> revisions, ViewClock.Anchor clock) {
    Manifest now = definitions.manifest();
    Manifest old = before.manifest();
    List<FillSplit> splits = new ArrayList<>();
    Set<String> joins = addVersions(splits, starts);
    if (old == null) {
      addEvents(
          splits,
          starts,
          true,
          (id, start) -> start.hasStored(),
          (view, measure, term) -> true,
          false);
      new TreeSet<>(revisions.keySet()).forEach(view -> addRows(splits, view, true));
    } else {
      UpgradePlan.between(old, now).requireSafe();
      addChanges(splits, starts, revisions, old);
    }
    Map<Integer, FillState.Source> sources = new TreeMap<>();
    Map<Integer, Map<Integer, Long>> offsets = new TreeMap<>();
    for (int i = 0; i < starts.size(); i++) {
      sources.put(
          definitions.tableIds().get(i), source(definitions.tableIds().get(i), starts.get(i)));
      offsets.put(definitions.tableIds().get(i), starts.get(i).next());
    }
    return new FillState(
        FillState.VERSION,
        now,
        sources,
        offsets,
        old == null ? clock : before.clock(),
        revisions,
        splits,
        joins);
  }

  /**
   * Adds the splits for the joins' states that are new or incomplete, and returns the names of all.
   */
  private Set<String> addVersions(List<FillSplit> splits, List<Start> starts) {
    Set<String> all = new TreeSet<>();
    for (int i = 0; i < starts.size(); i++) {
      int id = definitions.tableIds().get(i);
      Start start = starts.get(i);
      List<String> names = JoinStages.stateNames(definitions, definitions.tables().get(i));
      all.addAll(names);
      if (names.isEmpty()) {
        continue;
      }

      if (before.joins().containsAll(names) && !hasGrown(id, start)) {
        before.parts().stream()
            .filter(split -> split instanceof FillSplit.Versions versions && versions.table() == id)
            .forEach(splits::add);
      } else if (start.hasStored()) {
        KeyRange.evenParts(ranges)
            .forEach(range -> splits.add(new FillSplit.Versions(id, start.extent(), range)));
      }
    }
    return all;
  }

  private void addChanges(
      List<FillSplit> splits, List<Start> starts, Map<String, Long> revisions, Manifest old) {
    Set<String> revised = new TreeSet<>(revisions.keySet());
    revised.removeIf(view -> Objects.equals(revisions.get(view), before.revisions().get(view)));
    revised.forEach(view -> addRows(splits, view, false));
    for (FillSplit split : before.parts()) {
      if (split instanceof FillSplit.Events events) {
        stillWanted(events).ifPresent(splits::add);
      } else if (split instanceof FillSplit.Rows rows
          && (rows.orphans() || !revised.contains(rows.view()))) {
        splits.add(split);
      }
    }
    TermTest counted =
        (view, measure, term) ->
            old.view(view).filter(its -> its.termsOf(measure).contains(term)).isPresent();
    TermTest hasState = (view, measure, term) -> old.measures(view).contains(measure);
    addEvents(splits, starts, false, this::hasGrown, counted, true);
    addEvents(
        splits,
        starts,
        false,
        (id, start) -> start.hasStored(),
        (view, measure, term) ->
            hasState.test(view, measure, term) && !counted.test(view, measure, term),
        false);
    addEvents(
        splits,
        starts,
        true,
        (id, start) -> before.has(id) || start.hasStored(),
        (view, measure, term) -> !hasState.test(view, measure, term),
        false);
  }

  /** A measure that is dropped now and comes back later gets a fill of its own. */
  private Optional<FillSplit> stillWanted(FillSplit.Events split) {
    List<FillSplit.TablePart> kept = new ArrayList<>();
    for (FillSplit.TablePart part : split.tables()) {
      Map<String, Set<String>> terms =
          select(
              part.table(),
              (view, measure, term) ->
                  part.terms()
                      .getOrDefault(view, Set.of())
                      .contains(FillSplit.TablePart.key(measure, term)));
      if (!terms.isEmpty()) {
        kept.add(part.withTerms(terms));
      }
    }
    return kept.isEmpty() ? Optional.empty() : Optional.of(split.withTables(kept));
  }

  private boolean hasGrown(int id, Start start) {
    return before.has(id) && start.extent().exceeds(before.held(id), start.history());
  }

  /**
   * Adds one scan that fills the wanted terms of the wanted tables, if there are any.
   *
   * @param beyondHeld whether to leave out the events that the state has counted
   */
  private void addEvents(
      List<FillSplit> splits,
      List<Start> starts,
      boolean replacing,
      BiPredicate<Integer, Start> tables,
      TermTest wanted,
      boolean beyondHeld) {
    List<FillSplit.TablePart> parts = new ArrayList<>();
    for (int i = 0; i < starts.size(); i++) {
      int id = definitions.tableIds().get(i);
      Map<String, Set<String>> terms = select(id, wanted);
      if (!terms.isEmpty() && tables.test(id, starts.get(i))) {
        parts.add(
            new FillSplit.TablePart(
                id,
                terms,
                starts.get(i).extent(),
                beyondHeld ? before.held(id) : HistoryExtent.NONE,
                beyondHeld ? before.clock().wall() : 0));
      }
    }

    // Events and versions are in different HBase tables.
    for (List<FillSplit.TablePart> alike :
        parts.stream()
            .collect(Collectors.groupingBy(this::isKeyed, TreeMap::new, Collectors.toList()))
            .values()) {
      KeyRange.evenParts(ranges)
          .forEach(
              range -> splits.add(new FillSplit.Events(alike, fillId(starts), replacing, range)));
    }
  }

  private boolean isKeyed(FillSplit.TablePart part) {
    return definitions.tables().get(definitions.tableIds().indexOf(part.table())).keyed();
  }

  static long fillId(List<Start> starts) {
    return starts.stream()
        .mapToLong(start -> start.history().reader().startedAt())
        .max()
        .orElseThrow();
  }

  private void addRows(List<FillSplit> splits, String view, boolean orphans) {
    KeyRange.evenParts(ranges)
        .forEach(range -> splits.add(new FillSplit.Rows(view, orphans, range)));
  }

  /** Returns the keys of a table's wanted terms, by view. */
  private Map<String, Set<String>> select(int id, TermTest wanted) {
    Map<String, Set<String>> keys = new TreeMap<>();
    for (View view : definitions.views()) {
      for (Branch branch : view.branches()) {
        if (definitions.idOf(definitions.table(branch.table())) == id) {
          branch
              .terms()
              .forEach(
                  (index, term) -> {
                    String measure = view.measures().get(index).fingerprint();
                    if (wanted.test(view.name(), measure, term.fingerprint())) {
                      keys.computeIfAbsent(view.name(), name -> new TreeSet<>())
                          .add(FillSplit.TablePart.key(measure, term.fingerprint()));
                    }
                  });
        }
      }
    }
    return keys;
  }

  /**
   * Returns a table's source. If the state gains stored events, or ids are now parsed differently,
   * the remembered ids are not enough to find duplicates, so {@code storedUntil} moves up to the
   * present.
   */
  private FillState.Source source(int id, Start start) {
    long wall = System.currentTimeMillis();
    if (!before.has(id)) {
      return new FillState.Source(start.history(), wall, start.storedUntil());
    }
    FillState.Source old = before.source(id);
    boolean same =
        !hasGrown(id, start)
            && ids(start.history()).isPresent()
            && ids(start.history()).equals(ids(old.history()));
    return new FillState.Source(
        start.history(), old.idsSince(), same ? old.storedUntil() : wall + Limits.FUTURE_MILLIS);
  }

  private static Optional<String> ids(History history) {
    return history
        .current()
        .map(StoredStream::parsingRules)
        .map(rules -> rules.user() + rules.id() + rules.duplicateMillis());
  }
}
