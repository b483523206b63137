package dev.footfall.admin;

import dev.footfall.feature.Definitions;
import dev.footfall.feature.Feature;
import dev.footfall.feature.View;
import dev.footfall.schema.Column;
import dev.footfall.store.hbase.CellCodec;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.MetaTable;
import dev.footfall.store.meta.MetaTable.Stored;
import dev.footfall.store.meta.OwnershipRegistry;
import dev.footfall.store.meta.StoredCatalog;
import dev.footfall.value.ValueType;
import dev.footfall.window.ViewWindows;
import dev.footfall.writer.LeaseCell;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Updates the {@link OwnershipRegistry} in the meta table, which says which pipeline owns which
 * columns of each view. The registry is one cell that changes by compare-and-set, so two pipelines
 * that are installed at the same time cannot both get a column.
 */
record OwnershipRecorder(MetaTable meta) {
  /** Matches a quoted literal or, as group 1, a reference to a key column in a canonical text. */
  private static final Pattern LITERAL_OR_KEY = Pattern.compile("'[^']*'|(\\bkey\\(\\d+\\))");

  /**
   * Throws if one of the pipeline's columns has another owner, or if a view is stored under a
   * different key.
   *
   * @param newTables the tables that have no rows yet, whose views may therefore change their key
   */
  static void check(OwnershipRegistry registry, Definitions definitions, Set<String> newTables) {
    definitions
        .views()
        .forEach(
            view ->
                registry.check(
                    definitions.pipeline(),
                    view.schema(),
                    view.manifest().key(),
                    !newTables.contains(view.name())));
  }

  /**
   * Makes the pipeline the owner of its features' columns, and retires the columns that it has
   * dropped. Throws as {@link #check} does.
   *
   * @param hasPast whether the pipeline has run before, so that its new features need a fill
   */
  void acquire(
      Definitions definitions, List<String> droppedViews, Set<String> newTables, boolean hasPast) {
    update(
        registry -> {
          check(registry, definitions, newTables);
          OwnershipRegistry after = emptied(registry, definitions.pipeline(), droppedViews);
          for (View view : definitions.views()) {
            after = after.with(ownershipOf(after, definitions, view, hasPast));
          }
          // The views above may have taken seconds, in which no reader could learn of a change.
          return new OwnershipRegistry(
              after.claims().stream().map(owner -> owner.noticedAfter(registry)).toList());
        });
  }

  /** Forgets the key under which the pipeline stored a view whose table has since been deleted. */
  void forgetOldKeys(Definitions definitions, Set<String> newTables) {
    for (View view : definitions.views()) {
      if (newTables.contains(view.name())) {
        update(
            registry ->
                new OwnershipRegistry(
                    registry.claims().stream()
                        .filter(
                            owner ->
                                !owner.isOf(definitions.pipeline(), view.name())
                                    || owner.key().equals(view.manifest().key()))
                        .toList()));
      }
    }
  }

  /** Retires all the pipeline's columns in these views. */
  void release(String pipeline, List<String> views) {
    update(registry -> emptied(registry, pipeline, views));
  }

  /** Applies a change atomically. The function is called again if another writer interferes. */
  void update(UnaryOperator<OwnershipRegistry> change) {
    Stored<OwnershipRegistry> before;
    do {
      before =
          meta.read(StoredCatalog.CATALOG, StoredCatalog.CLAIMS, OwnershipRegistry.class)
              .orElse(null);
    } while (!meta.replace(
        StoredCatalog.CATALOG,
        StoredCatalog.CLAIMS,
        before,
        change.apply(before == null ? OwnershipRegistry.NONE : before.value())));
  }

  private ColumnOwnership ownershipOf(
      OwnershipRegistry registry, Definitions definitions, View view, boolean hasPast) {
    String pipeline = definitions.pipeline();
    List<ColumnOwnership> all = registry.on(view.name());
    ColumnOwnership owner =
        registry.of(pipeline, view.name()).orElse(ColumnOwnership.blank(pipeline, view.schema()));

    // The first owner in a view writes meta:as_of. Each further owner has its own as-of cell.
    boolean ownAsOfCell =
        owner.hasFeatures()
            ? owner.ownInstant()
            : all.stream().anyMatch(other -> other.hasFeatures() && !other.ownInstant());
    long retiredUpTo = all.stream().mapToLong(ColumnOwnership::retiredUpTo).max().orElse(0);
    Set<String> readingKey =
        view.features().stream()
            .filter(OwnershipRecorder::readsKey)
            .map(Feature::qualifier)
            .collect(Collectors.toSet());
    return (needsRewrite(owner, all) ? owner.rewritten() : owner)
        .placed(ownAsOfCell, definitions.userColumn(view))
        .revised(
            view.schema(),
            view.manifest(),
            () -> Math.max(retiredUpTo, LeaseCell.lastCeiling(meta, pipeline, view.name())),
            hasPast || owner.revision() > 0)
        .overNoEvents(emptyCells(view, readingKey), readingKey);
  }

  /**
   * Whether rows that were written in layout 1 must be written again. That layout stored an empty
   * string as NULL, and let imported cells expire while the rest of their row was kept current.
   */
  private static boolean needsRewrite(ColumnOwnership owner, List<ColumnOwnership> all) {
    return owner.isOfLayoutOne()
        && (all.stream().anyMatch(ColumnOwnership::isImport)
            || owner.view().features().stream()
                .anyMatch(feature -> feature.type().kind() == ValueType.Kind.STRING));
  }

  private static boolean readsKey(Feature feature) {
    return LITERAL_OR_KEY
        .matcher(feature.value().canonical())
        .results()
        .anyMatch(match -> match.group(1) != null);
  }

  private OwnershipRegistry emptied(
      OwnershipRegistry registry, String pipeline, List<String> views) {
    OwnershipRegistry after = registry;
    for (String view : views) {
      after =
          registry
              .of(pipeline, view)
              .map(owner -> owner.emptied(() -> LeaseCell.lastCeiling(meta, pipeline, view)))
              .map(after::with)
              .orElse(after);
    }
    return after;
  }

  /**
   * Returns the cell that each feature has over no events, in hex and by qualifier. Features that
   * are then NULL, or that read the key, are left out.
   */
  private static Map<String, String> emptyCells(View view, Set<String> readingKey) {
    @Nullable Object[] values =
        ViewWindows.overNoEvents(view, Thread.currentThread().getContextClassLoader());
    Map<String, String> cells = new HashMap<>();
    for (int i = 0; i < values.length; i++) {
      Column feature = view.features().get(i).column();
      if (values[i] != null && !readingKey.contains(feature.name())) {
        cells.put(
            feature.name(), HexFormat.of().formatHex(CellCodec.encode(feature.type(), values[i])));
      }
    }
    return cells;
  }
}
