package dev.footfall.admin;

import dev.footfall.FootfallException;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.MirroredView;
import dev.footfall.store.meta.OwnershipRegistry;
import dev.footfall.value.ValueType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Reads and changes the list of a view's imported columns and their types. The ownership registry
 * records these columns under a special owner, so that no pipeline can use their names.
 */
public record ImportedColumns(Store store, String view) {

  /**
   * Returns the view's key columns. A view that has no owner yet is keyed by a string {@code
   * user_id}.
   */
  public List<Column> key() {
    return owners().stream()
        .findFirst()
        .map(owner -> owner.view().keys())
        .orElse(List.of(new Column(EventTable.USER_ID, ValueType.STRING)));
  }

  /** Returns the index of {@code user_id} in the key, or -1. */
  public int userColumn() {
    return owners().stream().findFirst().map(ColumnOwnership::userColumn).orElse(0);
  }

  public List<Column> current() {
    return owners().stream()
        .filter(ColumnOwnership::isImport)
        .flatMap(owner -> owner.view().features().stream())
        .toList();
  }

  /**
   * Adds the {@code added} columns, or changes their types, and gives up the {@code dropped} ones.
   * Throws if a pipeline owns one of the added columns.
   */
  public void change(List<Column> added, List<String> dropped) {
    new TableCreator(store)
        .ensure(
            List.of(
                TableLayout.meta(store.names().meta()),
                TableLayout.view(store.names().view(view), store.settings())));
    new Installer(store).recordLayout();
    List<Column> key = key();
    int userColumn = userColumn();
    new OwnershipRecorder(store.meta())
        .update(registry -> changed(registry, key, userColumn, added, dropped));
    store.catalog().mirrors().update(view, MirroredView::importsInvalidated);
  }

  private OwnershipRegistry changed(
      OwnershipRegistry registry,
      List<Column> key,
      int userColumn,
      List<Column> added,
      List<String> dropped) {
    ColumnOwnership before =
        registry
            .of(ColumnOwnership.IMPORT, view)
            .orElse(
                ColumnOwnership.blank(ColumnOwnership.IMPORT, new ViewSchema(view, key, List.of())))
            .placed(true, userColumn);
    Map<String, Column> columns = new LinkedHashMap<>();
    Stream.concat(before.view().features().stream(), added.stream())
        .forEach(column -> columns.put(column.name(), column));
    dropped.forEach(columns::remove);
    refuseOwned(registry, columns.keySet());
    Manifest.ViewManifest manifest =
        new Manifest.ViewManifest(
            view,
            before.key(),
            columns.values().stream()
                .map(
                    column ->
                        new Manifest.FeatureManifest(
                            column.name(), column.type().toString(), List.of()))
                .toList());
    if (columns.isEmpty()) {
      return new OwnershipRegistry(
          registry.claims().stream()
              .filter(owner -> !owner.isOf(ColumnOwnership.IMPORT, view))
              .toList());
    }
    long ceiling =
        registry.on(view).stream()
            .mapToLong(ColumnOwnership::retiredUpTo)
            .reduce(System.currentTimeMillis(), Math::max);
    return registry.with(
        before.revised(
            new ViewSchema(view, key, List.copyOf(columns.values())),
            manifest,
            () -> ceiling,
            false));
  }

  private void refuseOwned(OwnershipRegistry registry, Set<String> qualifiers) {
    for (ColumnOwnership owner : registry.on(view)) {
      List<String> owned = qualifiers.stream().filter(owner::owns).toList();
      if (!owner.isImport() && !owned.isEmpty()) {
        throw new FootfallException(
            "In %s, the pipeline '%s' owns %s. Import under other names."
                .formatted(view, owner.pipeline(), String.join(", ", owned)));
      }
    }
  }

  private List<ColumnOwnership> owners() {
    return store.catalog().installed() ? store.catalog().ownership().on(view) : List.of();
  }
}
