package dev.footfall.admin;

import dev.footfall.schema.Column;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.CellCodec;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.MetaTable;
import dev.footfall.store.meta.Readiness;
import dev.footfall.store.meta.StoredCatalog;
import dev.footfall.store.profile.ProfileLookup;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The record, in the meta table, of each {@link Remnant}. The user's events are deleted, so nothing
 * else tells a later {@code erase} what is left to do.
 */
public final class Remnants {
  private static final String REMNANTS = "erasure-remnants";
  private static final String SEARCHED = "erasure-searched:";

  private final Store store;
  private final MetaTable meta;

  public Remnants(Store store) {
    this.store = store;
    meta = store.meta();
  }

  /** Whether the user's last erasure searched every view. */
  public boolean wasSearched(String user) {
    return meta.read(SEARCHED + Erasures.hash(user), REMNANTS, Boolean.class).isPresent();
  }

  /**
   * Adds the result of a search to what is on record. It is {@code complete} if it went through
   * every pipeline.
   */
  public void record(String user, List<Remnant> found, boolean complete) {
    for (Remnant remnant : found) {
      String cell = cell(user, remnant);
      meta.write(
          REMNANTS,
          cell,
          meta.read(REMNANTS, cell, Remnant.class)
              .map(old -> old.value().and(remnant))
              .orElse(remnant));
    }
    if (complete) {
      meta.write(SEARCHED + Erasures.hash(user), REMNANTS, true);
    } else {
      meta.delete(SEARCHED + Erasures.hash(user), List.of(REMNANTS));
    }
  }

  public List<Remnant> of(String user) {
    return meta.readRow(REMNANTS, Remnant.class).entrySet().stream()
        .filter(cell -> cell.getKey().startsWith(Erasures.hash(user)))
        .map(cell -> cell.getValue().value())
        .toList();
  }

  /**
   * Whether the pipeline still has the state that held the id, or rows that were written from it.
   */
  public boolean persists(Remnant remnant) {
    StoredCatalog catalog = store.catalog();
    return catalog
        .pipeline(remnant.pipeline())
        .filter(
            pipeline ->
                !Collections.disjoint(
                        pipeline.outline().measures(remnant.view()), remnant.measures())
                    || catalog.readiness(remnant.pipeline(), remnant.view()).values().stream()
                        .anyMatch(Readiness::filling))
        .isPresent();
  }

  /**
   * Ends a remnant that no longer {@link #persists}. A rebuild leaves an empty row under each key
   * that only the user had, so those rows are deleted. Their archived copies go only if the key
   * shows the id: a key such as {@code MOD(user_id, 10)} is also that of other users, whose windows
   * may just be empty.
   */
  public void close(String user, Remnant remnant) {
    if (remnant.inKey()) {
      Erasures erasures = store.erasures().read(Erasures.NONE);
      Predicate<List<String>> showsId =
          key ->
              key.stream().anyMatch(text -> text.contains(user) || erasures.hasAsFieldValue(text));
      Predicate<List<String>> suspect =
          key -> remnant.isIn(key) || (remnant.everyRow() && showsId.test(key));
      Set<List<String>> inUse = keysInUse(remnant.view(), suspect);
      Predicate<List<String>> unused = suspect.and(key -> !inUse.contains(key));
      UserRows rows = new UserRows(store, user);
      store.catalog().claims().on(remnant.view()).stream()
          .findFirst()
          .map(claim -> claim.view().keys().size())
          .ifPresent(
              columns -> {
                rows.deleteKeys(store.names().view(remnant.view()), columns, unused);
                rows.deleteKeys(
                    store.names().archive(remnant.view()),
                    columns,
                    unused.and(remnant::isIn).and(showsId));
              });
    }
    meta.delete(REMNANTS, List.of(cell(user, remnant)));
  }

  List<Remnant> in(String view) {
    return meta.readRow(REMNANTS, Remnant.class).values().stream()
        .map(MetaTable.Stored::value)
        .filter(remnant -> remnant.view().equals(view))
        .toList();
  }

  /** Those of some keys whose rows have values from other users' events. */
  private Set<List<String>> keysInUse(String name, Predicate<List<String>> wanted) {
    Optional<ViewSchema> view =
        store.catalog().views().stream().filter(it -> it.name().equals(name)).findFirst();
    if (view.isEmpty()) {
      return Set.of();
    }
    Map<String, ColumnOwnership.Meaning> meanings = new HashMap<>();
    store.catalog().claims().on(name).forEach(claim -> meanings.putAll(claim.meanings()));
    try (Stream<Profile> rows = store.tolerantProfiles(view.get()).scan(KeyRange.ALL)) {
      return rows.filter(row -> wanted.test(row.key()))
          .filter(row -> !isEmpty(row, view.get(), meanings))
          .map(Profile::key)
          .collect(Collectors.toSet());
    }
  }

  /** Whether each value is what no events give. One that reads the key cannot tell. */
  private static boolean isEmpty(
      Profile row, ViewSchema view, Map<String, ColumnOwnership.Meaning> meanings) {
    for (int i = 0; i < view.features().size(); i++) {
      Column feature = view.features().get(i);
      ColumnOwnership.Meaning meaning = meanings.get(feature.name());
      Object value = row.values()[i];
      if (value != null
          && meaning != null
          && !Boolean.TRUE.equals(meaning.readsKey())
          && (value instanceof ProfileLookup.DamagedCell
              || !HexFormat.of()
                  .formatHex(CellCodec.encode(feature.type(), value))
                  .equals(meaning.empty()))) {
        return false;
      }
    }
    return true;
  }

  private static String cell(String user, Remnant remnant) {
    return Erasures.hash(user) + " " + remnant.view() + " " + remnant.pipeline();
  }
}
