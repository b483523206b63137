package dev.footfall.admin;

import dev.footfall.FootfallException;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.OwnershipRegistry;
import dev.footfall.value.ValueType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Which of a view's columns are imported, and with what types. */
public final class ImportedColumns {
  private final Store store;
  private final String view;

  public ImportedColumns(Store store, String view) {
    this.store = store;
    this.view = view;
  }

  /** The view's key; for a view that nothing has written yet, the user. */
  public List<Column> key() {
    return claims().stream()
        .findFirst()
        .map(claim -> claim.view().keys())
        .orElse(List.of(new Column(EventTable.USER_ID, ValueType.STRING)));
  }

  /** The place of the user in the key, or -1. */
  public int userColumn() {
    return claims().stream().findFirst().map(ColumnOwnership::userColumn).orElse(0);
  }

  public List<Column> current() {
    return claims().stream()
        .filter(ColumnOwnership::isImport)
        .flatMap(claim -> claim.view().features().stream())
        .toList();
  }

  /** Adds these, or gives them new types, and gives up those. Throws if a pipeline owns one. */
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
        .update(claims -> changed(claims, key, userColumn, added, dropped));
  }

  private OwnershipRegistry changed(
      OwnershipRegistry claims,
      List<Column> key,
      int userColumn,
      List<Column> added,
      List<String> dropped) {
    ColumnOwnership before =
        claims
            .of(ColumnOwnership.IMPORT, view)
            .orElse(
                ColumnOwnership.blank(ColumnOwnership.IMPORT, new ViewSchema(view, key, List.of())))
            .placed(true, userColumn);
    Map<String, Column> columns = new LinkedHashMap<>();
    Stream.concat(before.view().features().stream(), added.stream())
        .forEach(column -> columns.put(column.name(), column));
    dropped.forEach(columns::remove);
    refuseOwned(claims, columns.keySet());
    Manifest.ViewManifest outline =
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
          claims.claims().stream()
              .filter(claim -> !claim.isOf(ColumnOwnership.IMPORT, view))
              .toList());
    }
    long ceiling =
        claims.on(view).stream()
            .mapToLong(ColumnOwnership::retiredUpTo)
            .reduce(System.currentTimeMillis(), Math::max);
    return claims.with(
        before.revised(
            new ViewSchema(view, key, List.copyOf(columns.values())),
            outline,
            () -> ceiling,
            false));
  }

  private void refuseOwned(OwnershipRegistry claims, Set<String> qualifiers) {
    for (ColumnOwnership claim : claims.on(view)) {
      List<String> owned = qualifiers.stream().filter(claim::owns).toList();
      if (!claim.isImport() && !owned.isEmpty()) {
        throw new FootfallException(
            "In %s, the pipeline '%s' owns %s. Import under other names."
                .formatted(view, claim.pipeline(), String.join(", ", owned)));
      }
    }
  }

  private List<ColumnOwnership> claims() {
    return store.catalog().installed() ? store.catalog().claims().on(view) : List.of();
  }
}
