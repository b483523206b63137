package dev.footfall.admin;

import dev.footfall.store.Store;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.MetaTable;
import dev.footfall.store.meta.MirroredView;
import dev.footfall.store.meta.StoredCatalog;
import java.util.Collections;
import java.util.List;

/**
 * Stores each {@link Remnant} in the meta table. An erasure deletes the user's events, so these
 * records are the only way for a later {@code erase} to know which views still need a rebuild.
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
   * Merges the result of a search into the stored remnants.
   *
   * @param complete whether the search covered every pipeline
   */
  public void record(String user, List<Remnant> found, boolean complete) {
    for (Remnant remnant : found) {
      String cell = cell(user, remnant);
      meta.write(
          REMNANTS,
          cell,
          meta.read(REMNANTS, cell, Remnant.class)
              .map(old -> old.value().merge(remnant))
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
   * Whether the view may still contain the id. This is so while the pipeline has one of the
   * measures that held the id, or while a fill of the view is still running.
   */
  public boolean persists(Remnant remnant) {
    StoredCatalog catalog = store.catalog();
    return catalog
        .pipeline(remnant.pipeline())
        .filter(
            pipeline ->
                !Collections.disjoint(
                        pipeline.manifest().measures(remnant.view()), remnant.measures())
                    || catalog.isFilling(remnant.pipeline(), remnant.view()))
        .isPresent();
  }

  /**
   * Deletes the record of a remnant that no longer {@link #persists}. If the view's keys are
   * computed from the id, it first deletes the rows that the rebuild left behind.
   */
  public void close(String user, Remnant remnant) {
    if (remnant.inKey()) {
      new RemnantRows(store, user, remnant).delete();
      store.catalog().mirrors().update(remnant.view(), MirroredView::invalidated);
    }
    meta.delete(REMNANTS, List.of(cell(user, remnant)));
  }

  List<Remnant> in(String view) {
    return meta.values(REMNANTS, Remnant.class).stream()
        .filter(remnant -> remnant.view().equals(view))
        .toList();
  }

  private static String cell(String user, Remnant remnant) {
    return Erasures.hash(user) + " " + remnant.view() + " " + remnant.pipeline();
  }
}
